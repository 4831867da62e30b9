import type * as Raw from "../wasm/kcol.js";
import type { Answer } from "./answer.js";
import { ALL, type Arguments } from "./arguments.js";
import type { Body } from "./body.js";
import { instance, number } from "./checks.js";
import { currentEngine } from "./engine.js";
import { type Point, copyDirection, copyOptionalPoint, copyPoint } from "./geometry.js";
import type { Members } from "./registry.js";
import { Resource } from "./resource.js";
import { Touch, readList, readOptional } from "./results.js";
import { Scene } from "./scene.js";

/** The order of the numbers in a character's status. */
export const STATUS = { grounded: 0, squeezed: 1, stoppedShort: 2, radius: 3, height: 4, stepHeight: 5 } as const;

/** An upright capsule that walks on floors, climbs steps and slides along walls. You own gravity and jumping. */
export class Character extends Resource<Raw.Character> {
  /** The highest step that it takes, up or down: three quarters of its radius by default. */
  stepHeight = NaN;
  /** The steepest slope that it walks on, in degrees up to 89. By default it is the mesh's, or else 50. */
  maxSlope: number | null = null;
  /** The types that it touches: all by default. Only the solid ones among them stop it. */
  mask: Raw.Mask = ALL;
  /** The layers of the objects that it meets when it walks in a world: all by default. */
  objects = ALL;
  /** The layers of the bodies that it meets there: all by default. */
  bodies = ALL;
  /** A body that it does not meet there. */
  except: Body | null = null;
  readonly #position: Raw.Vector;
  readonly #velocity: Raw.Vector = [0, 0, 0];
  #up: Raw.Vector | null = null;
  /** Those of the world that it last walked in. */
  #members: Members | null = null;

  /** A character of this radius and whole height, with its feet at `position`. */
  constructor(radius: number, height: number, position: Point) {
    const engine = currentEngine();
    engine.args.begin().point("position", position);
    super(engine, new engine.bindings.Character(number("radius", radius), number("height", height)));
    this.#position = copyPoint("position", position);
    this.stepHeight = this.#status(STATUS.stepHeight);
  }

  /** Its feet. Changing this teleports it. */
  get position(): Raw.Vector {
    return this.#position;
  }

  set position(position: Point) {
    copyPoint("position", position, this.#position);
  }

  /** A move clips this against what it ends touching, and never moves by it. */
  get velocity(): Raw.Vector {
    return this.#velocity;
  }

  set velocity(velocity: Point) {
    copyPoint("velocity", velocity, this.#velocity);
  }

  /** The direction from its feet to its head. By default it is the mesh's or the world's, or else +y. */
  get up(): Raw.Vector | null {
    return this.#up;
  }

  set up(up: Point | null) {
    this.#up = up === null ? null : copyDirection("up", up, this.#up ?? undefined);
  }

  get radius(): number {
    return this.#status(STATUS.radius);
  }

  get height(): number {
    return this.#status(STATUS.height);
  }

  /** Whether the last move left it standing on something, so that it can jump. */
  get grounded(): boolean {
    return this.#status(STATUS.grounded) === 1;
  }

  /** Whether the last move left it overlapping something, because there was no room. */
  get squeezed(): boolean {
    return this.#status(STATUS.squeezed) === 1;
  }

  /** Whether the last move gave up before its end, because it met too many faces. */
  get stoppedShort(): boolean {
    return this.#status(STATUS.stoppedShort) === 1;
  }

  /**
   * Moves by `displacement`, as far as a mesh or a world allows. On the ground it follows slopes and steps, and ignores
   * the downward part. A displacement that rises from the ground is a jump.
   */
  walk(scene: Scene, displacement: Point): void {
    this.write(scene).point("displacement", displacement);
    const answer = this.engine.answer.from(scene.rawIn(this.engine).walk(this.raw));
    answer.vector(this.#position).vector(this.#velocity);
    this.#members = scene.members;
  }

  /** Changes its height, and keeps its feet where they are. It returns false if there is no room to grow. */
  setHeight(scene: Scene, height: number): boolean {
    this.write(scene).number("height", height);
    return scene.rawIn(this.engine).setHeight(this.raw);
  }

  /** What it stands on, or null. */
  floor(into?: Touch): Touch | null {
    return readOptional(Touch, this.#touches("floor"), this.#members, into);
  }

  /** The ceiling that the last move ended against, or null. */
  ceiling(into?: Touch): Touch | null {
    return readOptional(Touch, this.#touches("ceiling"), this.#members, into);
  }

  /** The walls that the last move ended against. */
  walls(): Touch[];
  walls(into: Touch[]): number;
  walls(into?: Touch[]): Touch[] | number {
    return readList(Touch, this.#touches("walls"), this.#members, into);
  }

  /** All that the last move touched, in the order met. This includes triangles that are not solid. */
  hits(): Touch[];
  hits(into: Touch[]): number;
  hits(into?: Touch[]): Touch[] | number {
    return readList(Touch, this.#touches("hits"), this.#members, into);
  }

  /** A complete snapshot of it. */
  clone(): Character {
    return new Character(this.radius, this.height, [0, 0, 0]).copy(this);
  }

  /** Becomes a copy of another, as in a rollback. */
  copy(other: Character): this {
    if (other === this) return this;
    this.raw.copyFrom(instance("other", other, Character, "a Character").rawIn(this.engine));
    this.position = other.position;
    this.velocity = other.velocity;
    this.#up = copyOptionalPoint("up", other.up, this.#up);
    this.stepHeight = other.stepHeight;
    this.maxSlope = other.maxSlope;
    this.mask = other.mask;
    this.objects = other.objects;
    this.bodies = other.bodies;
    this.except = other.except;
    this.#members = other.#members;
    return this;
  }

  /**
   * Starts a call's arguments with its fields.
   * @internal
   */
  write(scene: Scene): Arguments {
    instance("scene", scene, Scene, "a Mesh or a World. For three.js, use `Mesh.fromThree`");
    const args = this.engine.args.begin().field("position", this.#position).field("velocity", this.#velocity);
    writeLimits(args, this);
    if (args.has(this.#up)) args.point("up", this.#up);
    scene.writeTargets(args.mask(this.mask), this);
    return args;
  }

  #status(field: number): number {
    const answer = this.engine.answer.from(this.raw.status());
    return answer.numbers[answer.take(0) + field];
  }

  #touches(list: Raw.Touching): Answer {
    return this.engine.answer.from(this.raw.touches(list));
  }
}

/** @internal */
export function writeLimits(args: Arguments, character: Pick<Character, "stepHeight" | "maxSlope">): void {
  args.numbers[args.placeFor("stepHeight", typeof character.stepHeight)] = character.stepHeight;
  if (args.has(character.maxSlope)) args.number("maxSlope", character.maxSlope);
}
