import type * as Raw from "../wasm/kcol.js";
import type { Answer } from "./answer.js";
import { ALL, type Arguments } from "./arguments.js";
import { STATUS, writeLimits } from "./character.js";
import { number } from "./checks.js";
import { type Point, copyOptionalPoint } from "./geometry.js";
import { MEMBER, Member, type MemberOptions } from "./member.js";
import { Outcome, Touch, readList, readOptional, target } from "./results.js";

const KINDS = ["solid", "ghost", "trigger"] as const;
const MOTIONS = ["swept", "discrete"] as const;

export interface BodyOptions
  extends MemberOptions, Partial<Pick<Body, "mass" | "bounce" | "mask" | "kind" | "motion" | "owner">> {
  up?: Point | null;
}

export const BODY = [...MEMBER, "mass", "bounce", "mask", "kind", "motion", "up", "owner"] as const;

/** Something made of spheres, which `World.addBody` makes. */
export class Body extends Member {
  /** It decides how two bodies share a push. Others cannot move an infinite mass. */
  mass = 1;
  /** Its restitution, from 0 to 1. */
  bounce = 0;
  /** The types that it touches: all by default. Only the solid ones among them push it. */
  mask: Raw.Mask = ALL;
  /** A ghost passes through other bodies. A trigger collides with nothing, and reports those that enter and leave it. */
  kind: (typeof KINDS)[number] = "solid";
  /** A swept body never tunnels. A discrete one can, and its cost is bounded. */
  motion: (typeof MOTIONS)[number] = "swept";
  /** A body that it never meets, such as the one that has fired it. */
  owner: Body | null = null;
  #up: Raw.Vector | null = null;

  /** Its own direction away from gravity, as on a planet. By default it is the world's. */
  get up(): Raw.Vector | null {
    return this.#up;
  }

  set up(up: Point | null) {
    this.#up = copyOptionalPoint("up", up, this.#up);
  }

  /** Whether the last step left it standing on something. */
  get grounded(): boolean {
    return this.call().isGrounded();
  }

  get removed(): boolean {
    return !this.world.members.bodies.has(this);
  }

  /** What the last step did to it. */
  outcome(into?: Outcome): Outcome {
    return target(Outcome, into).read(this.world.engine.answer.from(this.call().outcome()), this.world.members);
  }

  /** All that it touched in the last step. */
  contacts(): Touch[];
  contacts(into: Touch[]): number;
  contacts(into?: Touch[]): Touch[] | number {
    return readList(Touch, this.world.engine.answer.from(this.call().contacts()), this.world.members, into);
  }

  teleport(position: Point): void {
    this.position = position;
    this.send();
    this.call().teleportBody();
  }

  remove(): void {
    if (this.removed) return;
    this.call().removeBody();
    this.world.members.bodies.remove(this);
  }

  /** @internal */
  send(): void {
    const raw = this.call();
    this.write(this.world.engine.args);
    raw.setBody();
  }

  /** @internal */
  receive(): void {
    this.world.engine.answer.from(this.call().bodyMotion()).vector(this.position).vector(this.velocity);
  }

  /** @internal */
  override write(args: Arguments): void {
    super.write(args);
    args.numbers[args.placeFor("mass", typeof this.mass)] = this.mass;
    args.numbers[args.placeFor("bounce", typeof this.bounce)] = this.bounce;
    args.mask(this.mask).choice("kind", this.kind, KINDS).choice("motion", this.motion, MOTIONS);
    if (args.has(this.#up)) args.point("up", this.#up);
    this.world.members.bodies.writeOptional(args, "owner", this.owner);
  }

  /** @internal */
  override copyFields(other: this): void {
    super.copyFields(other);
    this.mass = other.mass;
    this.bounce = other.bounce;
    this.mask = other.mask;
    this.kind = other.kind;
    this.motion = other.motion;
    this.owner = other.owner;
    this.up = other.up;
  }
}

/** A character as a body, which `World.addCharacter` makes. Its position is its feet, and a step has it walk there. */
export class CharacterBody extends Body {
  /** The highest step that it takes, up or down. */
  stepHeight = NaN;
  /** The steepest slope that it walks on, in degrees up to 89. By default it is the course's, or else 50. */
  maxSlope: number | null = null;

  get radius(): number {
    return this.#status(STATUS.radius);
  }

  get height(): number {
    return this.#status(STATUS.height);
  }

  override get grounded(): boolean {
    return this.#status(STATUS.grounded) === 1;
  }

  /** Changes its height, and keeps its feet where they are. It returns false if there is no room to grow. */
  setHeight(height: number): boolean {
    this.send();
    return this.call().setCharacterHeight(number("height", height));
  }

  /** What it stands on, or null. */
  floor(into?: Touch): Touch | null {
    return readOptional(Touch, this.#touches("floor"), this.world.members, into);
  }

  /** The ceiling that the last step left it against, or null. */
  ceiling(into?: Touch): Touch | null {
    return readOptional(Touch, this.#touches("ceiling"), this.world.members, into);
  }

  /** The walls that the last step left it against. */
  walls(): Touch[];
  walls(into: Touch[]): number;
  walls(into?: Touch[]): Touch[] | number {
    return readList(Touch, this.#touches("walls"), this.world.members, into);
  }

  /** All that it walked into in the last step, including triangles that are not solid. */
  hits(): Touch[];
  hits(into: Touch[]): number;
  hits(into?: Touch[]): Touch[] | number {
    return readList(Touch, this.#touches("hits"), this.world.members, into);
  }

  /** @internal */
  override write(args: Arguments): void {
    super.write(args);
    writeLimits(args, this);
  }

  /** @internal */
  override copyFields(other: this): void {
    super.copyFields(other);
    this.stepHeight = other.stepHeight;
    this.maxSlope = other.maxSlope;
  }

  #status(field: number): number {
    const answer = this.world.engine.answer.from(this.call().characterStatus());
    return answer.numbers[answer.take(0) + field];
  }

  #touches(list: Raw.Touching): Answer {
    return this.world.engine.answer.from(this.call().characterTouches(list));
  }
}
