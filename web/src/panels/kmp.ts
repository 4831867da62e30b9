// The KMP's starts, routes, checkpoints, respawns and cannon targets, with their rows in the legend.

import { type Color, MathUtils, Vector3 } from "three";

import type { KmpData, KmpPose, KmpWaypoint } from "#engine";

import { type OpenCourse, toVector3 } from "../course";
import { Overlay, themeColor } from "../scene/overlay";
import { count, element, fill, node, span } from "../ui/dom";
import type { Viewer } from "../viewer";

/** In Mario Kart Wii's units. */
const ARROW_LENGTH = 900;
const GATE_HEIGHT = 500;

interface Layer {
  label: string;
  color: string;
  /** Draws it, and returns how many things it has. */
  draw: (overlay: Overlay, color: Color, kmp: KmpData, course: OpenCourse) => number;
}

const poses =
  (key: "starts" | "respawns" | "cannonTargets"): Layer["draw"] =>
  (overlay, color, kmp, { scale }) =>
    drawPoses(overlay, kmp[key], color, scale);

const LAYERS: Layer[] = [
  { label: "Starts", color: "start", draw: poses("starts") },
  // The routes often coincide, so the one underneath is wider.
  {
    label: "Drivers' route",
    color: "enemy-route",
    draw: (to, color, kmp) => drawRoute(to, kmp.enemyRoute, color, 2.5),
  },
  { label: "Items' route", color: "item-route", draw: (to, color, kmp) => drawRoute(to, kmp.itemRoute, color, 1) },
  { label: "Checkpoints", color: "checkpoint", draw: drawSectors },
  { label: "Key checkpoints", color: "key-checkpoint", draw: drawKeyCheckpoints },
  { label: "Respawns", color: "respawn", draw: poses("respawns") },
  { label: "Cannon targets", color: "cannon", draw: poses("cannonTargets") },
];

export function connectKmp(viewer: Viewer): void {
  const layers = LAYERS.map((layer) => {
    const overlay = new Overlay(viewer.stage);
    const box = element("input", { type: "checkbox", checked: true });
    box.onchange = () => (overlay.isVisible = box.checked);
    return { ...layer, overlay, box };
  });
  viewer.onCourse((course) => {
    const { kmp } = course.data;
    const rows = layers.map(({ label, color, draw, overlay, box }) => {
      overlay.clear();
      const drawn = kmp ? draw(overlay, themeColor(color), kmp, course) : 0;
      if (drawn === 0) return undefined;
      const swatch = span("swatch round");
      swatch.style.background = `var(--${color})`;
      return element("label", {}, box, swatch, span("name", label), span("muted", count(drawn)));
    });
    fill(node("kmp-rows"), ...rows);
    node("kmp").hidden = !kmp;
  });
}

/** Each checkpoint, with the sides that join it to the next. */
function drawSectors(overlay: Overlay, color: Color, kmp: KmpData): number {
  const ends = kmp.checkpoints.map(({ ends }) => ends.map(toVector3));
  const side = (from: number, to: number, end: number) => [from, to].flatMap((index) => ends[index]?.[end] ?? []);
  const sides = kmp.checkpoints.flatMap(({ next }, from) =>
    next.flatMap((to) => [...side(from, to, 0), ...side(from, to, 1)]),
  );
  overlay.lines([...ends.flat(), ...sides], color, 1);
  return ends.length;
}

/** Each stands as a gate. The lap line's is twice as high. */
function drawKeyCheckpoints(overlay: Overlay, color: Color, kmp: KmpData, course: OpenCourse): number {
  const keys = kmp.checkpoints.filter(({ key }) => key !== undefined);
  const gates = keys.flatMap((checkpoint) => {
    const height = (checkpoint.key === 0 ? 2 : 1) * GATE_HEIGHT * course.scale;
    const feet = checkpoint.ends.map(toVector3);
    const top = (foot: Vector3) => foot.clone().setY(foot.y + height);
    return [...feet, ...feet.map(top), ...feet.flatMap((foot) => [foot, top(foot)])];
  });
  overlay.lines(gates, color, 2);
  return keys.length;
}

function drawRoute(overlay: Overlay, route: KmpWaypoint[], color: Color, width: number): number {
  const points = route.map(({ position }) => toVector3(position));
  const ends = route.flatMap(({ next }, from) => next.flatMap((to) => [from, to]));
  overlay.lines(
    ends.flatMap((index) => points[index] ?? []),
    color,
    width,
  );
  overlay.dots(points, color, 4 + width);
  return route.length;
}

function drawPoses(overlay: Overlay, poses: KmpPose[], color: Color, scale: number): number {
  const length = ARROW_LENGTH * scale;
  const arrows = poses.flatMap(({ position, forward }) => {
    const yaw = Math.atan2(forward[0], forward[2]);
    const along = (distance: number, degrees: number) =>
      new Vector3().setFromCylindricalCoords(distance, yaw + MathUtils.degToRad(degrees), 0).add(toVector3(position));
    const tip = along(length, 0);
    return [along(0, 0), tip, along(0.72 * length, 14), tip, along(0.72 * length, -14), tip];
  });
  overlay.lines(arrows, color, 2.5);
  overlay.dots(
    poses.map(({ position }) => toVector3(position)),
    color,
    11,
  );
  return poses.length;
}
