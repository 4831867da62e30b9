// The entry point `kcol/full`, which adds files, the game's rules and authoring.

import * as bindings from "../wasm/full.js";
import { type InitInput, loader } from "./engine.js";

export * from "./api.js";
export { build, check } from "./author.js";
export { GameMesh } from "./game-mesh.js";
export type {
  BuildOptions,
  Built,
  CheckOptions,
  CheckReport,
  Finding,
  FixOptions,
  GameContactOptions,
  GameContacts,
  Place,
} from "../wasm/kcol.js";

const load = loader(bindings, "kcol/full.wasm", () => new URL("../wasm/full_bg.wasm", import.meta.url));

/**
 * Loads the whole engine, which serves `kcol` too. Await it once, before anything else.
 *
 * @param wasm The URL, bytes or compiled module of `kcol/full.wasm`. By default it is the file in this package.
 */
export const init = (wasm?: InitInput): Promise<void> => load(wasm);
