/// <reference lib="esnext.disposable" preserve="true" />

import instantiate, { type InitInput } from "../wasm/kcol.js";

export { GameMesh, Mesh, Source, build, check } from "../wasm/kcol.js";
export type {
  BuildOptions,
  Built,
  CastOptions,
  CheckOptions,
  CheckReport,
  ContactOptions,
  Contacts,
  Dialect,
  Faces,
  Finding,
  FixOptions,
  GameContactOptions,
  GameContacts,
  Hits,
  InitInput,
  Mask,
  MeshOptions,
  OpenOptions,
  Place,
  Rule,
  Slides,
  Touches,
  Vector,
} from "../wasm/kcol.js";

/**
 * Loads the engine. Await it once, before anything else.
 *
 * @param wasm The URL, bytes or compiled module of `kcol/kcol.wasm`. By default it is the file in this package.
 */
export async function init(wasm?: InitInput): Promise<void> {
  await instantiate(wasm === undefined ? undefined : { module_or_path: wasm });
}
