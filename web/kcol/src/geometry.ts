// Points, rotations and shapes. three.js's own go in as they are.

import type { Vector } from "../wasm/kcol.js";
import { wrong } from "./checks.js";

interface Named {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** A point or a vector: an array of three numbers, or anything with `x`, `y` and `z`. */
export type Point = ArrayLike<number> | Named;

export type Quaternion = [x: number, y: number, z: number, w: number];

/** A quaternion: an array of four numbers, or anything with `x`, `y`, `z` and `w`. */
export type Rotation = ArrayLike<number> | (Named & { readonly w: number });

export interface Sphere {
  readonly center: Point;
  readonly radius: number;
}

/** `start` and `end` are the two ends of its axis. */
export interface Capsule {
  readonly start: Point;
  readonly end: Point;
  readonly radius: number;
}

export type Shape = Point | Sphere | Capsule;

type Unchecked = Partial<Record<"length" | "x" | "y" | "z" | "w" | number, unknown>> | null | undefined;

const POINT = "an array of three numbers, or an object with x, y and z";
const ROTATION = "a quaternion: an array of four numbers, or an object with x, y, z and w";

/** Checks the point `name`, and writes it into `numbers` from `at` on. */
export function writePoint(name: string, given: unknown, numbers: Float64Array, at: number): void {
  const point = given as Unchecked;
  // Optional chaining would allocate each fraction that it reads.
  if (typeof point !== "object" || point === null) wrong(name, point, POINT);
  if (point.length === 3) {
    const x = point[0];
    const y = point[1];
    const z = point[2];
    if (typeof x !== "number" || typeof y !== "number" || typeof z !== "number") wrong(name, point, POINT);
    numbers[at] = x;
    numbers[at + 1] = y;
    numbers[at + 2] = z;
  } else {
    if (typeof point.x !== "number" || typeof point.y !== "number" || typeof point.z !== "number") {
      wrong(name, point, POINT);
    }
    numbers[at] = point.x;
    numbers[at + 1] = point.y;
    numbers[at + 2] = point.z;
  }
}

export function readVector(numbers: Float64Array, at: number, into: Vector | Quaternion): void {
  into[0] = numbers[at];
  into[1] = numbers[at + 1];
  into[2] = numbers[at + 2];
}

const scratch = new Float64Array(3);

/** Checks the point `name`, and copies it. */
export function copyPoint(name: string, point: Point, into: Vector = [0, 0, 0]): Vector {
  writePoint(name, point, scratch, 0);
  readVector(scratch, 0, into);
  return into;
}

/** The same for a direction. */
export function copyDirection(name: string, direction: Point, into?: Vector): Vector {
  writePoint(name, direction, scratch, 0);
  const size = Math.abs(scratch[0]) + Math.abs(scratch[1]) + Math.abs(scratch[2]);
  if (!(size > 0 && size < Infinity)) wrong(name, copyPoint(name, direction), "a finite direction that is not zero");
  return copyPoint(name, direction, into);
}

/** Checks and copies a point that may be null. It reuses `into` if there is one. */
export const copyOptionalPoint = (name: string, point: Point | null | undefined, into: Vector | null): Vector | null =>
  point === null || point === undefined ? null : copyPoint(name, point, into ?? undefined);

/** Checks a rotation, and copies it. */
export function copyRotation(given: Rotation, into: Quaternion | Float64Array, at = 0): void {
  const rotation = given as Unchecked;
  if (typeof rotation !== "object" || rotation === null) wrong("rotation", given, ROTATION);
  const isArray = rotation.length === 4;
  const x = isArray ? rotation[0] : rotation.x;
  const y = isArray ? rotation[1] : rotation.y;
  const z = isArray ? rotation[2] : rotation.z;
  const w = isArray ? rotation[3] : rotation.w;
  if (typeof x !== "number" || typeof y !== "number" || typeof z !== "number" || typeof w !== "number") {
    wrong("rotation", given, ROTATION);
  }
  into[at] = x;
  into[at + 1] = y;
  into[at + 2] = z;
  into[at + 3] = w;
}
