import {
  type Box3,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  FrontSide,
  Group,
  Mesh,
  ShaderMaterial,
  Vector2,
  Vector3,
} from "three";

import type { OpenCourse } from "../course";
import { fragmentShader, vertexShader } from "./course-shader";
import type { Stage } from "./stage";

/** What is drawn of the course. */
export interface Display {
  /** Entries of the legend. */
  hidden: Set<number>;
  showsBacks: boolean;
  wireframe: boolean;
  /** The bits of an attribute for which a face is hatched. */
  markedBits: number;
  /** The lowest and the highest y. */
  slice: [number, number];
}

const UNSEEN_OPACITY = 0.22;
/** A height beyond any course, which a shader can still hold. */
export const NO_LIMIT = 3e38;

/** The course's faces, as one mesh for each entry of the legend. */
export class CourseView {
  readonly display: Display = {
    hidden: new Set(),
    showsBacks: false,
    wireframe: false,
    markedBits: 0,
    slice: [-NO_LIMIT, NO_LIMIT],
  };
  private readonly group = new Group();
  private meshes: Mesh<BufferGeometry, ShaderMaterial>[] = [];
  private readonly uniforms = {
    heights: { value: new Vector2() },
    slice: { value: new Vector2() },
    wireframe: { value: false },
    markedBits: { value: 0 },
  };

  constructor(private readonly stage: Stage) {
    stage.scene.add(this.group);
  }

  show(course: OpenCourse): void {
    this.meshes.forEach((mesh) => this.stage.discard(mesh));
    const { legend, entries, faces } = course.data;
    const byEntry = legend.map((): number[] => []);
    entries.forEach((entry, index) => byEntry[entry]?.push(index));
    this.meshes = legend.map(({ color }, entry) => {
      const indices = byEntry[entry] ?? [];
      const isUnseen = course.isUnseen(faces.attributes[indices[0] ?? 0] ?? 0);
      const uniforms = {
        ...this.uniforms,
        color: { value: new Vector3(...color).divideScalar(255) },
        opacity: { value: isUnseen ? UNSEEN_OPACITY : 1 },
      };
      const blending = { transparent: isUnseen, depthWrite: !isUnseen, forceSinglePass: true };
      const material = new ShaderMaterial({ vertexShader, fragmentShader, uniforms, ...blending });
      return new Mesh(geometryOf(course, indices), material);
    });
    for (const mesh of this.meshes) this.group.add(mesh);
    this.uniforms.heights.value.set(course.bounds.min.y, course.bounds.max.y);
    this.update();
  }

  /** Applies changes to `display`. */
  update(): void {
    const { hidden, showsBacks, wireframe, markedBits, slice } = this.display;
    this.uniforms.slice.value.fromArray(slice);
    this.uniforms.wireframe.value = wireframe;
    this.uniforms.markedBits.value = markedBits;
    this.meshes.forEach((mesh, entry) => {
      mesh.visible = !hidden.has(entry);
      mesh.material.side = showsBacks ? DoubleSide : FrontSide;
      mesh.material.needsUpdate = true;
    });
    this.stage.redraw();
  }

  /** The corners that an overview should hold. Fall boundaries reach far beyond the road, so they are left out. */
  landmarks(): Float32Array {
    const opaque = this.meshes.filter((mesh) => !mesh.material.transparent);
    const parts = (opaque.length > 0 ? opaque : this.meshes).map(
      (mesh) => mesh.geometry.getAttribute("position").array,
    );
    const all = new Float32Array(parts.reduce((sum, part) => sum + part.length, 0));
    let filled = 0;
    for (const part of parts) {
      all.set(part, filled);
      filled += part.length;
    }
    return all;
  }

  /** The part of `bounds` that the slice leaves. */
  sliced(bounds: Box3): Box3 {
    const box = bounds.clone().expandByScalar(bounds.getSize(new Vector3()).length() / 100);
    box.min.y = Math.max(box.min.y, this.display.slice[0]);
    box.max.y = Math.min(box.max.y, this.display.slice[1]);
    return box;
  }
}

function geometryOf({ data: { faces } }: OpenCourse, indices: number[]): BufferGeometry {
  const positions = new Float32Array(9 * indices.length);
  const normals = new Float32Array(9 * indices.length);
  const bits = new Float32Array(3 * indices.length);
  indices.forEach((from, to) => {
    positions.set(faces.corners.subarray(9 * from, 9 * from + 9), 9 * to);
    const normal = faces.normals.subarray(3 * from, 3 * from + 3);
    for (const offset of [0, 3, 6]) normals.set(normal, 9 * to + offset);
    bits.fill(faces.attributes[from] ?? 0, 3 * to, 3 * to + 3);
  });
  return new BufferGeometry()
    .setAttribute("position", new BufferAttribute(positions, 3))
    .setAttribute("normal", new BufferAttribute(normals, 3))
    .setAttribute("bits", new BufferAttribute(bits, 1));
}
