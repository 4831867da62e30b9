// The KMP's starts, routes, respawns and cannon targets, with their rows in the legend.

import { MathUtils, Vector3 } from "three";

import type { KmpData, KmpPose, KmpWaypoint } from "#engine";

import { toVector3 } from "../course";
import { Overlay, themeColor } from "../scene/overlay";
import { count, element, fill, node, span } from "../ui/dom";
import type { Viewer } from "../viewer";

/** In Mario Kart Wii's units. */
const ARROW_LENGTH = 900;

const LAYERS: { key: keyof KmpData; label: string; color: string }[] = [
  { key: "starts", label: "Starts", color: "start" },
  { key: "enemyRoute", label: "Drivers' route", color: "enemy-route" },
  { key: "itemRoute", label: "Items' route", color: "item-route" },
  { key: "respawns", label: "Respawns", color: "respawn" },
  { key: "cannonTargets", label: "Cannon targets", color: "cannon" },
];

export function connectKmp(viewer: Viewer): void {
  const layers = LAYERS.map((layer) => {
    const overlay = new Overlay(viewer.stage);
    const box = element("input", { type: "checkbox", checked: true });
    box.onchange = () => (overlay.isVisible = box.checked);
    return { ...layer, overlay, box };
  });
  viewer.onCourse(({ data: { kmp }, scale }) => {
    const rows = layers.map(({ key, label, color, overlay, box }) => {
      overlay.clear();
      if (!kmp?.[key].length) return undefined;
      // The routes often coincide, so the one underneath is wider.
      if (key === "enemyRoute") drawRoute(overlay, kmp[key], color, 2.5);
      else if (key === "itemRoute") drawRoute(overlay, kmp[key], color, 1);
      else drawPoses(overlay, kmp[key], color, scale);
      const swatch = span("swatch round");
      swatch.style.background = `var(--${color})`;
      return element("label", {}, box, swatch, span("name", label), span("muted", count(kmp[key].length)));
    });
    fill(node("kmp-rows"), ...rows);
    node("kmp").hidden = !kmp;
  });
}

function drawRoute(overlay: Overlay, route: KmpWaypoint[], color: string, width: number): void {
  const points = route.map(({ position }) => toVector3(position));
  const ends = route.flatMap(({ next }, from) => next.flatMap((to) => [from, to]));
  overlay.lines(
    ends.flatMap((index) => points[index] ?? []),
    themeColor(color),
    width,
  );
  overlay.dots(points, themeColor(color), 4 + width);
}

function drawPoses(overlay: Overlay, poses: KmpPose[], color: string, scale: number): void {
  const length = ARROW_LENGTH * scale;
  const arrows = poses.flatMap(({ position, forward }) => {
    const yaw = Math.atan2(forward[0], forward[2]);
    const along = (distance: number, degrees: number) =>
      new Vector3().setFromCylindricalCoords(distance, yaw + MathUtils.degToRad(degrees), 0).add(toVector3(position));
    const tip = along(length, 0);
    return [along(0, 0), tip, along(0.72 * length, 14), tip, along(0.72 * length, -14), tip];
  });
  overlay.lines(arrows, themeColor(color), 2.5);
  overlay.dots(
    poses.map(({ position }) => toVector3(position)),
    themeColor(color),
    11,
  );
}
