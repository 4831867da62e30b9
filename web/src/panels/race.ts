import { MathUtils, Quaternion, Vector3 } from "three";

import type { RaceData, RaceFrame } from "#engine";

import type { OpenCourse } from "../course";
import type { Controls } from "../engine/worker";
import { prefersStillness } from "../scene/camera";
import { RaceView } from "../scene/race-view";
import { button, input, node } from "../ui/dom";
import { Progress, report } from "../ui/notices";
import type { Viewer } from "../viewer";
import { RaceStats } from "./race-stats";

const FRAMES_PER_SECOND = 60;
/** A machine that cannot keep up runs the race slowly, rather than falling ever further behind. */
const MAX_FRAMES_AT_ONCE = 6;
const REVERSE_THROTTLE = -0.35;
/** The chase camera, in Mario Kart Wii's units. */
const CHASE = { behind: 850, above: 310, lookAbove: 190, turnPerFrame: 0.12 };

interface Running {
  course: OpenCourse;
  data: RaceData;
  view: RaceView;
  isAdvancing: boolean;
}

/**
 * Runs the race in the course's worker, in step with the display.
 *
 * Under the other tabs it waits out of sight, where its platforms and dots would pass for parts of the course.
 */
export class RacePanel {
  /** Called when the user takes or leaves the wheel. */
  onDrivingChange = (): void => undefined;
  private race: Running | undefined;
  private isPaused = prefersStillness();
  private hasDriver = false;
  private framesDue = 0;
  private chaseHeading: Vector3 | undefined;
  private readonly stats = new RaceStats();

  constructor(private readonly viewer: Viewer) {
    button("race-play").onclick = () => this.togglePause();
    button("race-restart").onclick = () => void this.start();
    button("race-drive").onclick = () => this.setDriving(!this.hasDriver);
    input("race-karts").onchange = () => void this.start();
    viewer.keys.on("p", () => this.togglePause());
    viewer.keys.on("k", () => this.setDriving(!this.hasDriver));
    viewer.onCourse(({ files }, isRevision) => {
      this.setDriving(false);
      this.remove();
      // A new course is first seen bare, since the race can cover a small one.
      if (this.isActive && !isRevision && !files.hasDemoLap) viewer.tabs.select("check");
      if (this.isActive) void this.start();
    });
    viewer.tabs.onChange(() => {
      if (this.race) this.race.view.isVisible = this.isActive;
      else if (this.isActive) void this.start();
      if (!this.isActive) this.setDriving(false);
    });
    viewer.stage.onFrame((seconds) => void this.advance(seconds));
    this.showState();
  }

  get isDriving(): boolean {
    return this.hasDriver;
  }

  private get isActive(): boolean {
    return this.viewer.tabs.current === "race";
  }

  setDriving(hasDriver: boolean): void {
    if (hasDriver === this.hasDriver) return;
    this.hasDriver = hasDriver;
    this.chaseHeading = undefined;
    this.viewer.camera.lock(this.hasDriver);
    document.body.classList.toggle("driving", this.hasDriver);
    if (this.hasDriver) {
      this.isPaused = false;
      this.viewer.tabs.select("race");
      this.viewer.stage.canvas.focus();
    }
    this.showState();
    this.onDrivingChange();
  }

  private togglePause(): void {
    this.isPaused = this.isActive && !this.isPaused;
    if (!this.isActive) this.viewer.tabs.select("race");
    this.showState();
  }

  private remove(): void {
    this.race?.view.dispose();
    this.race = undefined;
    this.stats.reset();
    node("race-note").textContent = "";
  }

  private async start(): Promise<void> {
    const { course, stage } = this.viewer;
    if (!course) return;
    const field = input("race-karts");
    const wanted = field.valueAsNumber;
    const karts = MathUtils.clamp(Math.round(wanted) || 1, 1, Number(field.max));
    const progress = new Progress(1);
    progress.step("Lining up the karts");
    this.remove();
    try {
      const { api, closed } = course.engine;
      const started = await Promise.race([Promise.all([api.startRace(karts), api.advanceRace(0, undefined)]), closed]);
      if (!started?.[1]) return;
      const [data, first] = started;
      this.remove();
      this.race = { course, data, view: new RaceView(stage, data, first, course.bounds), isAdvancing: false };
      this.race.view.isVisible = this.isActive;
      if (field.valueAsNumber === wanted) field.valueAsNumber = data.karts;
      const room = data.karts < karts ? "The course has room for no more karts. " : "";
      const route = data.hasLap ? "They follow the course's route" : "With no KMP route on the road, they wander";
      node("race-note").textContent = `${room}Karts are 20 spheres each. ${route}. The race adds items and platforms.`;
    } catch (error) {
      report(error);
    } finally {
      progress.end();
    }
  }

  private async advance(seconds: number): Promise<void> {
    const race = this.race;
    if (!race || this.isPaused || !this.isActive) return;
    this.framesDue = Math.min(this.framesDue + seconds * FRAMES_PER_SECOND, MAX_FRAMES_AT_ONCE);
    // Rounding keeps a 60 Hz display at one frame each time, although its clock jitters.
    const frames = Math.round(this.framesDue);
    if (race.isAdvancing || frames < 1) return;
    this.framesDue -= frames;
    race.isAdvancing = true;
    const frame = await race.course.engine.api.advanceRace(frames, this.hasDriver ? this.controls() : undefined);
    race.isAdvancing = false;
    if (!frame || race !== this.race) return;
    race.view.update(frame);
    this.stats.add(frame, race.data.scale, this.hasDriver);
    if (this.hasDriver) this.chase(frame, race.data.scale);
  }

  private controls(): Controls {
    const { keys } = this.viewer;
    const throttle = keys.axis("arrowup", "arrowdown") || keys.axis("w", "s");
    const steering = keys.axis("arrowright", "arrowleft") || keys.axis("d", "a");
    return { steering, throttle: Math.max(throttle, REVERSE_THROTTLE) };
  }

  private chase({ karts, collisionMs }: RaceFrame, scale: number): void {
    const position = new Vector3().fromArray(karts);
    const heading = new Vector3(0, 0, 1).applyQuaternion(new Quaternion().fromArray(karts, 3)).setY(0).normalize();
    const share = 1 - (1 - CHASE.turnPerFrame) ** collisionMs.length;
    this.chaseHeading = this.chaseHeading?.lerp(heading, share).normalize() ?? heading;
    const offset = this.chaseHeading.clone().multiplyScalar(-CHASE.behind).setY(CHASE.above);
    // The kart is below the middle of the view, and must stay in the part of the window that the panel leaves free.
    const { freeSize, canvas } = this.viewer.stage;
    const lookAbove = (CHASE.lookAbove * freeSize.y) / canvas.clientHeight;
    this.viewer.camera.jumpTo({
      eye: position.clone().addScaledVector(offset, scale),
      target: position.setY(position.y + lookAbove * scale),
    });
  }

  private showState(): void {
    node("race-play-label").textContent = this.isPaused ? "Run" : "Pause";
    node("race-drive-label").textContent = this.hasDriver ? "Stop driving" : "Drive a kart";
  }
}
