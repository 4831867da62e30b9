import { Box3, Vector3 } from "three";

import type { Picked, Vector } from "#engine";

import type { Engine } from "./engine/engine";
import type { CourseFiles, Description } from "./engine/worker";

export interface Face {
  prism: number;
  corners: Vector3[];
  normal: Vector3;
  attribute: number;
  /** Its entry in the legend. */
  entry: number;
}

/** The bits of a Mario Kart Wii attribute that are flags. */
export const TRICKABLE = 1 << 13;
export const REJECT_ROAD = 1 << 14;
export const SOFT_WALL = 1 << 15;

/** The types that a player never sees: triggers, boundaries and invisible walls. */
const UNSEEN_TYPES = [0x09, 0x0d, 0x0e, 0x10, 0x11, 0x12, 0x18, 0x19, 0x1a, 0x1b, 0x1c, 0x1f];
const WII_SPHERE_RADIUS = 250;
/** The diagonal of a usual Mario Kart Wii course. */
const WII_COURSE_SIZE = 60_000;

/** The course on screen, with the engine that answers for it. */
export class OpenCourse {
  readonly bounds: Box3;
  /** The course's length for one of Mario Kart Wii's units, which sizes the probe and the markers. */
  readonly scale: number;
  private readonly indices = new Map<number, number>();

  constructor(
    readonly files: CourseFiles,
    readonly data: Description,
    readonly engine: Engine,
  ) {
    data.faces.prisms.forEach((prism, index) => this.indices.set(prism, index));
    this.bounds = new Box3().setFromArray(data.faces.corners);
    const size = this.bounds.getSize(new Vector3()).length();
    this.scale = data.sphereRadius ? data.sphereRadius / WII_SPHERE_RADIUS : size / WII_COURSE_SIZE || 1;
  }

  /** Whether `other` fills about the same space, so that a view of one suits the other. */
  liesLike(other: OpenCourse): boolean {
    const shift = this.bounds.min.distanceTo(other.bounds.min) + this.bounds.max.distanceTo(other.bounds.max);
    return shift < this.bounds.getSize(new Vector3()).length() / 4;
  }

  /** A degenerate prism has no face. */
  face(prism: number): Face | undefined {
    const index = this.indices.get(prism);
    if (index === undefined) return undefined;
    const { corners, normals, attributes } = this.data.faces;
    return {
      prism,
      corners: [0, 3, 6].map((offset) => new Vector3().fromArray(corners, 9 * index + offset)),
      normal: new Vector3().fromArray(normals, 3 * index),
      attribute: attributes[index] ?? 0,
      entry: this.data.entries[index] ?? 0,
    };
  }

  faces(prisms: number[]): Face[] {
    return prisms.flatMap((prism) => this.face(prism) ?? []);
  }

  /** The middle of the first face that looks up and can be seen, or else of the first of all. */
  firstFloor(): Picked | undefined {
    const { prisms, normals, attributes } = this.data.faces;
    const index = attributes.findIndex(
      (attribute, at) => (normals[3 * at + 1] ?? 0) > 0.9 && !this.isUnseen(attribute),
    );
    const face = this.face(prisms[Math.max(index, 0)] ?? 0);
    return face && { prism: face.prism, point: centroidOf(face).toArray(), normal: face.normal.toArray() };
  }

  /** The name of an attribute's type, if the course has Mario Kart Wii's types. */
  typeName(attribute: number): string | undefined {
    return this.typeOf(attribute)?.name.replaceAll("-", " ");
  }

  /** The name of an attribute's variant, where one is known. */
  variantName(attribute: number): string | undefined {
    const variant = this.typeOf(attribute)?.variants.find(({ variant }) => variant === variantOf(attribute));
    return variant?.name?.replaceAll("-", " ");
  }

  isUnseen(attribute: number): boolean {
    return this.data.types !== undefined && UNSEEN_TYPES.includes(attribute & 31);
  }

  private typeOf(attribute: number) {
    return this.data.types?.find(({ type }) => type === (attribute & 31));
  }
}

export const variantOf = (attribute: number): number => (attribute >> 5) & 7;

export const toVector3 = (vector: Vector): Vector3 => new Vector3(...vector);

export const centroidOf = ({ corners }: Face): Vector3 =>
  corners.reduce((sum, corner) => sum.addScaledVector(corner, 1 / 3), new Vector3());
