import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

/** Reads a WebAssembly file. Node cannot fetch a file's URL. */
export const read = (url: URL): Promise<Response | BufferSource> =>
  url.protocol === "file:" ? readFile(fileURLToPath(url.href)) : fetch(url);
