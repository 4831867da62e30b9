import type { BuildOptions, Built, CheckOptions, CheckReport } from "../wasm/full.js";
import { bytes, known } from "./checks.js";
import { fullEngine } from "./engine.js";
import { type Source, fullSource } from "./source.js";

const FIX = ["beanCorners", "lowerBy", "horizontalWalls", "dropSlivers", "dropUndersides", "move", "edits"] as const;
const BUILD = ["dialect", "scale", "up", "thickness", "radius", "leafSize", "tolerance", "lowerWalls", "fix"] as const;

/** Builds a KCL from a model, or from another KCL. The bytes are searched for holes before they are returned. */
export function build(source: Source, options: BuildOptions = {}): Built {
  const engine = fullEngine("build");
  const { edits } = known(options, [...BUILD, ...FIX]);
  if (Array.isArray(edits)) edits.forEach((edit) => known(edit, ["set", "clear", "types", "region"]));
  return engine.bindings.build(fullSource(source, engine), options);
}

/** Finds the holes in a course, the faults in its triangles, and what else spoils a race, as `kcol check` does. */
export function check(source: Source, options: CheckOptions = {}): CheckReport {
  const engine = fullEngine("check");
  const { kmp, intended } = known(options, ["kmp", "intended"]);
  return engine.bindings.check(fullSource(source, engine), { kmp: kmp && bytes("kmp", kmp), intended });
}
