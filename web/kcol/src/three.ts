// The triangles that three.js draws. It is asked through its objects' own methods, so kcol does not depend on it.

import { callback, flag, known, wholeNumber, wrong } from "./checks.js";

/** Any three.js `Object3D`. */
export interface ThreeObject {
  readonly isObject3D: true;
  readonly name: string;
  readonly userData: Record<string, unknown>;
}

export interface ThreeOptions {
  /** Whether to take an object and what is under it. */
  filter?(object: ThreeObject): boolean;
  /** The attribute of an object's triangles that have this material. The default is 0. */
  attribute?(object: ThreeObject, material: { readonly name: string }): number;
  /** Whether to take what is invisible too, such as a mesh that is only for collision. */
  hidden?: boolean;
  /** Whether to leave out the root's own position, rotation and scale, for an object that a world will place. */
  local?: boolean;
}

export const THREE_OPTIONS = ["filter", "attribute", "hidden", "local"] as const;

interface Vector3 {
  x: number;
  y: number;
  z: number;
  clone(): Vector3;
  applyMatrix4(matrix: Matrix4): Vector3;
}

interface Matrix4 {
  clone(): Matrix4;
  identity(): Matrix4;
  multiply(right: Matrix4): Matrix4;
  premultiply(left: Matrix4): Matrix4;
  determinant(): number;
}

interface Object3D extends ThreeObject {
  visible: boolean;
  children: Object3D[];
  position: Vector3;
  matrix: Matrix4;
  matrixWorld: Matrix4;
  updateWorldMatrix(parents: boolean, children: boolean): void;
  updateMatrixWorld(force: boolean): void;
  isMesh?: boolean;
  isLineSegments2?: boolean;
  /** A LOD's, the most detailed first. */
  levels?: { object: Object3D }[];
}

interface Material {
  name: string;
  visible: boolean;
  side: number;
}

const BACK_SIDE = 1;
const DOUBLE_SIDE = 2;

/** A range of a geometry's indices, or of its vertices if it has none. */
interface Range {
  start: number;
  count: number;
}

interface Mesh extends Object3D {
  geometry: {
    index: { count: number; getX(at: number): number } | null;
    attributes: { position?: { count: number } };
    morphAttributes: { position?: unknown[] };
    groups: (Range & { materialIndex?: number })[];
    drawRange: Range;
  };
  material: Material | (Material | undefined)[];
  morphTargetInfluences?: number[];
  /** It undoes interleaving and quantising, and applies morph targets and bones. */
  getVertexPosition(index: number, target: Vector3): Vector3;
  isInstancedMesh?: boolean;
  isBatchedMesh?: boolean;
}

interface InstancedMesh extends Mesh {
  count: number;
  morphTexture?: object | null;
  getMatrixAt(index: number, target: Matrix4): void;
  getMorphAt(index: number, target: Mesh): void;
}

interface BatchedMesh extends Mesh {
  instanceCount: number;
  maxInstanceCount: number;
  getMatrixAt(id: number, target: Matrix4): void;
  getVisibleAt(id: number): boolean;
  getGeometryIdAt(id: number): number;
  getGeometryRangeAt(geometry: number): Range;
}

/** One drawing of a mesh's geometry. */
interface Instance {
  mesh: Mesh;
  matrix: Matrix4;
  range: Range;
}

/** A run of triangles with one object and one material. `crates/kcol-wasm/src/source.rs` reads it. */
interface Piece {
  name: { group: string; material: string; triangles: number; attribute: number; rule: string };
  isDoubleSided: boolean;
}

/** Nine numbers for each triangle under `root`, counter-clockwise from the side that is drawn, and their names. */
export function drawnTriangles(
  root: ThreeObject,
  options: ThreeOptions = {},
): { corners: Float32Array; pieces: Piece[] } {
  if ((root as Partial<ThreeObject> | null | undefined)?.isObject3D !== true) {
    wrong("root", root, "a three.js Object3D, such as `gltf.scene` or `new THREE.Mesh(geometry)`");
  }
  const hidden = flag("hidden", known(options, THREE_OPTIONS).hidden);
  const given: { filter?: unknown; attribute?: unknown } = options;
  if (given.filter !== undefined) callback("filter", given.filter);
  if (given.attribute !== undefined) callback("attribute", given.attribute);
  const corners: number[] = [];
  const pieces: Piece[] = [];
  for (const [mesh, matrix] of placedMeshes(root as Object3D, options)) {
    for (const [material, range] of materialRanges(mesh)) {
      if (!material.visible && !hidden) continue;
      const before = corners.length;
      for (const instance of instancesOf(mesh, matrix, hidden)) addTriangles(instance, range, material, corners);
      const triangles = (corners.length - before) / 9;
      const attribute = options.attribute ? wholeNumber("attribute", options.attribute(mesh, material), 0xffff) : 0;
      const name = { group: mesh.name, material: material.name, triangles, attribute, rule: "three.js" };
      pieces.push({ name, isDoubleSided: material.side === DOUBLE_SIDE });
    }
  }
  if (corners.length === 0) {
    throw new Error(
      "the object draws no triangles; wait until it has loaded, or give `{ hidden: true }` if it is invisible",
    );
  }
  return { corners: new Float32Array(corners), pieces };
}

/** Each mesh that is wanted, with the matrix that places it. */
function placedMeshes(root: Object3D, options: ThreeOptions): [Mesh, Matrix4][] {
  // Only the second of these brings a skinned mesh's bind matrix up to date.
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
  const local = flag("local", options.local);
  const found: [Mesh, Matrix4][] = [];

  function visit(object: Object3D, matrix: Matrix4, isVisible: boolean): void {
    if (!(isVisible || options.hidden) || (options.filter && !options.filter(object))) return;
    // Thick lines count as meshes, but only a shader knows their shape.
    if (object.isMesh && !object.isLineSegments2) found.push([object as Mesh, matrix]);
    for (const child of object.children) {
      // Which of a LOD's levels is visible depends on the camera.
      const level = object.levels?.findIndex((level) => level.object === child) ?? -1;
      const placed = local ? matrix.clone().multiply(child.matrix) : child.matrixWorld;
      if (level <= 0) visit(child, placed, level === 0 || child.visible);
    }
  }

  visit(root, local ? root.matrix.clone().identity() : root.matrixWorld, root.visible);
  return found;
}

/** A geometry's groups count only if there is a list of materials. */
function materialRanges({ geometry, material }: Mesh): [Material, Range][] {
  if (!Array.isArray(material)) return [[material, { start: 0, count: Infinity }]];
  return geometry.groups.flatMap((group) => {
    const own = material[group.materialIndex ?? 0];
    return own ? [[own, group] as [Material, Range]] : [];
  });
}

function instancesOf(mesh: Mesh, matrix: Matrix4, hidden: boolean): Iterable<Instance> {
  if (mesh.isInstancedMesh) return repeatedInstances(mesh as InstancedMesh, matrix);
  if (mesh.isBatchedMesh) return batchedInstances(mesh as BatchedMesh, matrix, hidden);
  return [{ mesh, matrix, range: mesh.geometry.drawRange }];
}

function* repeatedInstances(mesh: InstancedMesh, matrix: Matrix4): Iterable<Instance> {
  // A stand-in takes each instance's morph weights, so that the mesh is left as it was.
  const posed = Object.create(mesh) as Mesh;
  if (mesh.morphTexture) posed.morphTargetInfluences = mesh.geometry.morphAttributes.position?.map(() => 0) ?? [];
  const own = matrix.clone();
  for (let index = 0; index < mesh.count; index++) {
    if (mesh.morphTexture) mesh.getMorphAt(index, posed);
    mesh.getMatrixAt(index, own);
    yield { mesh: posed, matrix: own.premultiply(matrix), range: mesh.geometry.drawRange };
  }
}

function* batchedInstances(mesh: BatchedMesh, matrix: Matrix4, hidden: boolean): Iterable<Instance> {
  const own = matrix.clone();
  for (let id = 0, left = mesh.instanceCount; left > 0 && id < mesh.maxInstanceCount; id++) {
    if (isDeleted(mesh, id)) continue;
    left--;
    if (!mesh.getVisibleAt(id) && !hidden) continue;
    mesh.getMatrixAt(id, own);
    yield { mesh, matrix: own.premultiply(matrix), range: mesh.getGeometryRangeAt(mesh.getGeometryIdAt(id)) };
  }
}

/** three.js tells this only by throwing. */
function isDeleted(mesh: BatchedMesh, id: number): boolean {
  try {
    mesh.getVisibleAt(id);
    return false;
  } catch {
    return true;
  }
}

function addTriangles({ mesh, matrix, range }: Instance, group: Range, material: Material, corners: number[]): void {
  const { index, attributes } = mesh.geometry;
  const length = attributes.position ? (index ?? attributes.position).count : 0;
  const end = Math.min(length, range.start + range.count, group.start + group.count);
  const isMirrored = matrix.determinant() < 0;
  const order = isMirrored === (material.side === BACK_SIDE) ? [0, 1, 2] : [0, 2, 1];
  const vertex = mesh.position.clone();
  for (let first = Math.max(0, range.start, group.start); first + 3 <= end; first += 3) {
    for (const corner of order) {
      mesh.getVertexPosition(index ? index.getX(first + corner) : first + corner, vertex).applyMatrix4(matrix);
      corners.push(vertex.x, vertex.y, vertex.z);
    }
  }
}
