// The Build tab's controls, as the engine's options and back.

import type { BuildOptions, Dialect, OpenOptions } from "#engine";

import { byId, choose, chosen, input } from "../ui/dom";

const game = () => byId("build-game", HTMLSelectElement);

/** An empty field leaves the choice to the engine. */
const numberIn = (id: string) => (input(id).value === "" ? undefined : input(id).valueAsNumber);

function setNumber(id: string, number: number | undefined): void {
  input(id).value = number === undefined ? "" : String(number);
}

export const readingInForm = (): OpenOptions => ({
  scale: numberIn("build-scale"),
  up: chosen("build-up") as OpenOptions["up"],
  prefer: (chosen("build-prefer") || undefined) as OpenOptions["prefer"],
  skipUnflagged: input("build-skip").checked,
});

export const buildInForm = (): BuildOptions => ({
  beanCorners: chosen("build-beans") as BuildOptions["beanCorners"],
  horizontalWalls: chosen("build-walls") as BuildOptions["horizontalWalls"],
  dropUndersides: input("build-undersides").checked,
  dropSlivers: input("build-slivers").checked,
  move: [0, numberIn("build-raise") ?? 0, 0],
  dialect: (game().value || undefined) as Dialect | undefined,
  thickness: numberIn("build-thickness"),
  radius: numberIn("build-radius"),
  tolerance: numberIn("build-tolerance"),
});

export function fillForm(reading: OpenOptions, build: BuildOptions = {}): void {
  setNumber("build-scale", reading.scale);
  choose("build-up", reading.up ?? "y");
  choose("build-prefer", reading.prefer ?? "");
  input("build-skip").checked = reading.skipUnflagged ?? false;
  choose("build-beans", build.beanCorners ?? "soften");
  choose("build-walls", build.horizontalWalls ?? "keep");
  input("build-undersides").checked = build.dropUndersides ?? false;
  input("build-slivers").checked = build.dropSlivers ?? false;
  setNumber("build-raise", build.move?.[1] || undefined);
  game().value = build.dialect ?? "";
  setNumber("build-thickness", build.thickness);
  setNumber("build-radius", build.radius);
  setNumber("build-tolerance", build.tolerance);
}
