// Checks a call's arguments, and writes them into WebAssembly's memory. `crates/kcol-wasm/src/arguments.rs` reads them.

import type { Mask, Vector } from "../wasm/kcol.js";
import { wrong } from "./checks.js";
import {
  type Capsule,
  type Point,
  type Rotation,
  type Shape,
  type Sphere,
  copyRotation,
  writePoint,
} from "./geometry.js";

/** Every layer, or every type. */
export const ALL = -1;

const SHAPE = "a point, a sphere { center, radius } or a capsule { start, end, radius }";

/** The two halves of a body's or an object's id. */
export interface Id {
  readonly slot: number;
  readonly version: number;
}

export class Arguments {
  readonly #memory: WebAssembly.Memory;
  readonly #first: number;
  readonly #parseMask: (names: string) => number;
  readonly #masks = new Map<string, number>();
  /** The whole memory. */
  numbers = new Float64Array();
  #at = 0;

  constructor(memory: WebAssembly.Memory, first: number, parseMask: (names: string) => number) {
    this.#memory = memory;
    this.#first = first;
    this.#parseMask = parseMask;
  }

  /** Starts a call's arguments. */
  begin(): this {
    this.#followMemory();
    this.#at = this.#first;
    return this;
  }

  /** A view is emptied when the memory grows. */
  #followMemory(): void {
    if (this.numbers.length === 0) this.numbers = new Float64Array(this.#memory.buffer);
  }

  #put(value: number): this {
    this.numbers[this.#at++] = value;
    return this;
  }

  flag(value: boolean): this {
    return this.#put(value ? 1 : 0);
  }

  /** Writes whether an optional value is there, and so whether it must be written next. */
  has<T>(value: T | null | undefined): value is T {
    const isThere = value !== undefined && value !== null;
    this.flag(isThere);
    return isThere;
  }

  number(name: string, value: unknown): this {
    return typeof value === "number" ? this.#put(value) : wrong(name, value, "a number");
  }

  /** Where to write a field that has this `typeof`. Passing a field's fraction to `number` would allocate it. */
  placeFor(name: string, type: string): number {
    if (type !== "number") throw new TypeError(`\`${name}\` is of type ${type}; give a number`);
    return this.#at++;
  }

  /** A set of 32 bits. JavaScript's bitwise operators give signed numbers. */
  bits(name: string, value: unknown): this {
    if (typeof value !== "number" || (value !== (value | 0) && value !== value >>> 0)) {
      wrong(name, value, "a whole number of 32 bits");
    }
    return this.#put(value | 0);
  }

  mask(mask: Mask): this {
    return this.bits("mask", typeof mask === "string" ? (this.#masks.get(mask) ?? this.#learnMask(mask)) : mask);
  }

  #learnMask(names: string): number {
    const bits = this.#parseMask(names) | 0;
    this.#masks.set(names, bits);
    this.#followMemory();
    return bits;
  }

  choice(name: string, value: string, choices: readonly string[]): this {
    const index = choices.indexOf(value);
    return index >= 0 ? this.#put(index) : wrong(name, value, `one of: ${choices.join(", ")}`);
  }

  id(id: Id): this {
    return this.#put(id.slot).#put(id.version);
  }

  point(name: string, point: Point): this {
    writePoint(name, point, this.numbers, this.#at);
    this.#at += 3;
    return this;
  }

  /** A vector that the user changes in place. Writing to its `y`, as to one of three.js's, would do nothing. */
  field(name: string, vector: Vector): this {
    if ("x" in vector || "y" in vector || "z" in vector) {
      throw new TypeError(`\`${name}\` is an array, and has been given an x, y or z; write \`${name}[1]\` for its y`);
    }
    return this.point(name, vector);
  }

  rotation(rotation: Rotation): this {
    copyRotation(rotation, this.numbers, this.#at);
    this.#at += 4;
    return this;
  }

  /** A point as a shape, which has no second end and no radius. */
  pointShape(name: string, point: Point): this {
    return this.point(name, point).flag(false).#put(0);
  }

  shape(given: Shape): this {
    const shape = given as Partial<Sphere & Capsule> | null | undefined;
    if (typeof shape !== "object" || shape === null) wrong("shape", shape, SHAPE);
    if (shape.center !== undefined) this.point("center", shape.center).flag(false);
    else if (shape.start !== undefined)
      this.point("start", shape.start)
        .flag(true)
        .point("end", shape.end as Point);
    else return "radius" in shape ? wrong("shape", shape, SHAPE) : this.pointShape("shape", given as Point);
    this.numbers[this.placeFor("radius", typeof shape.radius)] = shape.radius as number;
    return this;
  }
}
