// What both entry points export.

/// <reference lib="esnext.disposable" preserve="true" />

export { Body, type BodyOptions, CharacterBody } from "./body.js";
export { Character } from "./character.js";
export type { InitInput } from "./engine.js";
export type { Capsule, Point, Quaternion, Rotation, Shape, Sphere } from "./geometry.js";
export { Mesh, type MeshOptions } from "./mesh.js";
export { MeshObject, type ObjectOptions } from "./mesh-object.js";
export { Hit, Outcome, Part, Slide, Touch } from "./results.js";
export { type CastOptions, type Filter, type NearestOptions, Scene } from "./scene.js";
export { type Name, Source } from "./source.js";
export type { ThreeObject, ThreeOptions } from "./three.js";
export { Snapshot, World, type WorldEvent } from "./world.js";
export type {
  BatchCastOptions,
  ContactOptions,
  Contacts,
  Dialect,
  Faces,
  Hits,
  Mask,
  OpenOptions,
  Rule,
  Slides,
  Touches,
  Vector,
} from "../wasm/kcol.js";
