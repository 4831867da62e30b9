import type * as Raw from "../wasm/kcol.js";
import { ALL, type Arguments } from "./arguments.js";
import { type Point, type Quaternion, type Rotation, copyPoint, copyRotation } from "./geometry.js";
import type { World } from "./world.js";

/** The fields that both bodies and objects can be added with. */
export interface MemberOptions {
  velocity?: Point;
  rotation?: Rotation;
  layers?: number;
  collidesWith?: number;
  userData?: unknown;
}

export const MEMBER = ["velocity", "rotation", "layers", "collidesWith", "userData"] as const;

/** A body or an object in a world. Any field may be changed, and counts from the next step on. */
export abstract class Member {
  readonly world: World;
  /** A bit for each layer that it is on: all by default. */
  layers = ALL;
  /** A bit for each layer that it collides with: all by default. */
  collidesWith = ALL;
  /** Anything of your own. A rollback leaves it alone. */
  userData: unknown;
  /** @internal */
  slot = 0;
  /** @internal */
  version = 0;
  readonly #position: Raw.Vector = [0, 0, 0];
  readonly #velocity: Raw.Vector = [0, 0, 0];
  readonly #rotation: Quaternion = [0, 0, 0, 1];

  /** @internal */
  constructor(world: World) {
    this.world = world;
  }

  /** Where its origin is. A step takes a change as a move from where the last step left it. */
  get position(): Raw.Vector {
    return this.#position;
  }

  set position(position: Point) {
    copyPoint("position", position, this.#position);
  }

  /** `advance` moves a body by its velocity, and takes an object's from its move. */
  get velocity(): Raw.Vector {
    return this.#velocity;
  }

  set velocity(velocity: Point) {
    copyPoint("velocity", velocity, this.#velocity);
  }

  /** A step never changes it. */
  get rotation(): Quaternion {
    return this.#rotation;
  }

  set rotation(rotation: Rotation) {
    copyRotation(rotation, this.#rotation);
  }

  /** Whether it has been removed, or a rollback has gone back to before it was added. */
  abstract get removed(): boolean;

  /** Puts it at `position` without moving it through the space in between. */
  abstract teleport(position: Point): void;

  /** Takes it out of its world, if it is still there. */
  abstract remove(): void;

  /**
   * Gives its fields to the engine.
   * @internal
   */
  abstract send(): void;

  /**
   * Takes what a step has changed.
   * @internal
   */
  abstract receive(): void;

  /**
   * Takes the options that are not undefined.
   * @internal
   */
  assign(options: MemberOptions = {}): this {
    return Object.assign(this, Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)));
  }

  /** @internal */
  write(args: Arguments): void {
    args.field("position", this.#position).field("velocity", this.#velocity).rotation(this.#rotation);
    args.bits("layers", this.layers).bits("collidesWith", this.collidesWith);
  }

  /** @internal */
  copyFields(other: this): void {
    this.position = other.position;
    this.velocity = other.velocity;
    this.rotation = other.rotation;
    this.layers = other.layers;
    this.collidesWith = other.collidesWith;
  }

  /**
   * Starts a call about it, and returns the world to call.
   * @internal
   */
  call(): Raw.World {
    if (this.removed) throw new Error("this is no longer in its world; test `removed` first, or add a new one");
    this.world.engine.args.begin().id(this);
    return this.world.raw;
  }
}
