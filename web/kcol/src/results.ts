// What lone queries answer. Each can be made once and given to a query to fill, which then makes no garbage.

import type { Vector } from "../wasm/kcol.js";
import type { Answer } from "./answer.js";
import type { Body } from "./body.js";
import { instance, wrong } from "./checks.js";
import type { MeshObject } from "./mesh-object.js";
import type { Members } from "./registry.js";

/** One triangle, or one hitbox of a body. */
export abstract class Part {
  /** The triangle's index in its mesh, or -1 for a body. */
  prism = -1;
  /** The triangle's attribute, or 0 for a body. Its low five bits are the triangle's type. */
  attribute = 0;
  /** The object that the triangle belongs to, unless it is the course's. */
  object: MeshObject | null = null;
  body: Body | null = null;
  /** The index of that body's hitbox, or 0. */
  bodyHitbox = 0;
  /** The point touched. */
  readonly point: Vector = [0, 0, 0];
  /** The unit direction from that point towards the shape. For a ray, it is the normal of the side hit. */
  readonly normal: Vector = [0, 0, 0];

  /** @internal */
  read(answer: Answer, members: Members | null): this {
    answer.vector(this.point).vector(this.normal);
    this.prism = answer.integer();
    this.attribute = answer.integer();
    this.bodyHitbox = answer.integer();
    this.object = members ? members.objects.read(answer) : skipAbsent(answer);
    this.body = members ? members.bodies.read(answer) : skipAbsent(answer);
    return this;
  }
}

function skipAbsent(answer: Answer): null {
  answer.take(1);
  return null;
}

/** Where a cast meets something. */
export class Hit extends Part {
  /** The time of impact, as a fraction of the way. An infinite cast counts it in lengths of its direction. */
  t = NaN;
  /** How far the ray or the shape has gone by then. */
  distance = NaN;

  /** @internal */
  override read(answer: Answer, members: Members | null): this {
    const at = answer.take(2);
    this.t = answer.numbers[at];
    this.distance = answer.numbers[at + 1];
    return super.read(answer, members);
  }
}

/** Where a shape touches something, or is nearest to it. */
export class Touch extends Part {
  /** How far it is in, which is negative if they are apart. After a move, it is how far it would have gone in. */
  depth = NaN;
  /** How far apart they are, or 0. */
  distance = NaN;
  /** Which of its own hitboxes touches. A sphere, a capsule or a character is hitbox 0. */
  hitbox = 0;

  /** @internal */
  override read(answer: Answer, members: Members | null): this {
    const at = answer.take(2);
    this.depth = answer.numbers[at];
    this.distance = answer.numbers[at + 1];
    this.hitbox = answer.integer();
    return super.read(answer, members);
  }
}

/** How a move has ended. */
abstract class MoveEnd {
  /** Whether it ends on a floor. */
  grounded = false;
  /** Whether it still overlaps something, because there is no room for it. */
  squeezed = false;
  /** Whether it gave up before the end of its move. */
  stoppedShort = false;
  /** A mask of the types that it touched. */
  types = 0;
  floor: Touch | null = null;
  wall: Touch | null = null;
  #floor: Touch | undefined;
  #wall: Touch | undefined;

  /** @internal */
  read(answer: Answer, members: Members | null): this {
    this.grounded = answer.flag();
    this.squeezed = answer.flag();
    this.stoppedShort = answer.flag();
    this.types = answer.integer() >>> 0;
    this.floor = answer.flag() ? (this.#floor ??= new Touch()).read(answer, members) : null;
    this.wall = answer.flag() ? (this.#wall ??= new Touch()).read(answer, members) : null;
    return this;
  }
}

/** Where a shape has slid to. */
export class Slide extends MoveEnd {
  /** Its centre. */
  readonly position: Vector = [0, 0, 0];

  /** @internal */
  override read(answer: Answer, members: Members | null): this {
    return super.read(answer.vector(this.position), members);
  }
}

/** What a step did to a body. */
export class Outcome extends MoveEnd {
  /** What was added to its position: by being carried, pushed out and stopped. */
  readonly push: Vector = [0, 0, 0];
  readonly velocityChange: Vector = [0, 0, 0];
  /** The velocity that it has besides its own: that of what carries it, or the momentum that it left that with. */
  readonly carriedVelocity: Vector = [0, 0, 0];

  /** @internal */
  override read(answer: Answer, members: Members | null): this {
    return super.read(answer.vector(this.push).vector(this.velocityChange).vector(this.carriedVelocity), members);
  }
}

/** The result that the user has given to be filled, or else a new one. */
export function target<T>(type: new () => T, into: T | undefined): T {
  return into === undefined ? new type() : instance("into", into, type, "a new result of the class that this returns");
}

/**
 * Reads a hit or a touch that may be absent.
 * @internal
 */
export function readOptional<T extends Part>(
  type: new () => T,
  answer: Answer,
  members: Members | null,
  into: T | undefined,
): T | null {
  return answer.flag() ? target(type, into).read(answer, members) : null;
}

/**
 * Reads a list, and returns it. If `into` is given, this fills its first items and returns their count instead. It is
 * never shortened, since that would free its items.
 * @internal
 */
export function readList<T extends Part>(
  type: new () => T,
  answer: Answer,
  members: Members | null,
  into: T[] | undefined,
): T[] | number {
  if (into !== undefined && !Array.isArray(into)) wrong("into", into, "an array, which may be empty");
  const count = answer.integer();
  const list = into ?? [];
  for (let index = 0; index < count; index++) list[index] = target(type, list[index]).read(answer, members);
  return into ? count : list;
}
