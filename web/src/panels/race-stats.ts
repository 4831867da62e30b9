import { Vector3 } from "three";

import type { RaceFrame } from "#engine";

import { themeColor } from "../scene/overlay";
import { byId, count, facts, fill, node } from "../ui/dom";

/** The chart has a bar for each of this many frames. */
const CHART_FRAMES = 150;
/** Browsers round their clocks to 0.1 ms or more, so only a mean of many frames is precise. */
const MEAN_FRAMES = 120;
const BUDGET_MS = 1000 / 60;
/** Figures that change on every frame cannot be read. */
const REFRESH_MS = 200;

/** The race's collision time, as a figure and a chart, with its totals. */
export class RaceStats {
  private times: number[] = [];
  private shownAt = -Infinity;
  private readonly leader = new Vector3();

  reset(): void {
    this.times = [];
    this.shownAt = -Infinity;
    node("race-stats").hidden = true;
  }

  add(frame: RaceFrame, scale: number, hasDriver: boolean): void {
    const frames = frame.collisionMs.length;
    const position = new Vector3().fromArray(frame.karts);
    const speed = position.distanceTo(this.leader) / frames / scale;
    this.leader.copy(position);
    this.times = [...this.times, ...frame.collisionMs].slice(-CHART_FRAMES);
    if (performance.now() - this.shownAt < REFRESH_MS) return;
    this.shownAt = performance.now();

    const recent = this.times.slice(-MEAN_FRAMES);
    const mean = recent.reduce((sum, time) => sum + time, 0) / recent.length;
    node("race-stats").hidden = false;
    node("race-time").textContent = mean < 1 ? `${Math.round(mean * 1000)} µs` : `${mean.toFixed(1)} ms`;
    node("race-budget").textContent = `${((100 * mean) / BUDGET_MS).toFixed(1)}% of a frame at 60 Hz`;
    const rows = {
      Frame: count(frame.frames),
      "Contacts a frame": count(Math.round(frame.contacts / frames)),
      Respawns: count(frame.respawns),
      "Fell through": count(frame.fellThrough),
      "Your speed": hasDriver && count(Math.round(speed)),
    };
    fill(node("race-facts"), ...facts(rows));
    this.drawChart(mean);
  }

  private drawChart(mean: number): void {
    const canvas = byId("race-chart", HTMLCanvasElement);
    const context = canvas.getContext("2d");
    if (!context) return;
    const { width, height } = canvas;
    const barWidth = width / CHART_FRAMES;
    const tallest = Math.max(3 * mean, 0.3);
    context.clearRect(0, 0, width, height);
    context.fillStyle = themeColor("accent").getStyle();
    this.times.forEach((time, index) => {
      const barHeight = Math.max((height * time) / tallest, 2);
      const x = width - (this.times.length - index) * barWidth;
      context.fillRect(x, height - barHeight, barWidth - 1, barHeight);
    });
  }
}
