import { readFile } from "node:fs/promises";

import { type InitInput, init as initFrom } from "./index.js";

export * from "./index.js";

/** Loads the engine. Await it once, before anything else. */
export async function init(wasm?: InitInput): Promise<void> {
  // Node cannot fetch a file's URL.
  await initFrom(wasm ?? (await readFile(new URL("../wasm/kcol_bg.wasm", import.meta.url))));
}
