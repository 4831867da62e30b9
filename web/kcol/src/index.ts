// The entry point `kcol`, with all that a game needs.

import * as bindings from "../wasm/kcol.js";
import { type InitInput, isLoaded, loader } from "./engine.js";

export * from "./api.js";

const load = loader(bindings, "kcol/kcol.wasm", () => new URL("../wasm/kcol_bg.wasm", import.meta.url));

/**
 * Loads the engine. Await it once, before anything else.
 *
 * @param wasm The URL, bytes or compiled module of `kcol/kcol.wasm`. By default it is the file in this package.
 */
export async function init(wasm?: InitInput): Promise<void> {
  if (!isLoaded()) await load(wasm);
}
