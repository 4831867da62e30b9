import type * as Raw from "../wasm/kcol.js";
import type { Arguments } from "./arguments.js";
import { type Point, copyPoint } from "./geometry.js";
import { MEMBER, Member, type MemberOptions } from "./member.js";

export interface ObjectOptions extends MemberOptions {
  scale?: number;
  stretch?: Point;
  angularVelocity?: Point;
}

export const OBJECT = [...MEMBER, "scale", "stretch", "angularVelocity"] as const;

/** A mesh that you move, which `World.addObject` makes. Nothing pushes it, and it carries the bodies that stand on it. */
export class MeshObject extends Member {
  /** Its uniform scale. */
  scale = 1;
  readonly #stretch: Raw.Vector = [1, 1, 1];
  readonly #angularVelocity: Raw.Vector = [0, 0, 0];

  /** A further scale along each of its own axes. A negative one mirrors it. */
  get stretch(): Raw.Vector {
    return this.#stretch;
  }

  set stretch(stretch: Point) {
    copyPoint("stretch", stretch, this.#stretch);
  }

  /** Its axis, times radians per unit of time. `advance` takes it from its move. */
  get angularVelocity(): Raw.Vector {
    return this.#angularVelocity;
  }

  set angularVelocity(angularVelocity: Point) {
    copyPoint("angularVelocity", angularVelocity, this.#angularVelocity);
  }

  get removed(): boolean {
    return !this.world.members.objects.has(this);
  }

  teleport(position: Point): void {
    this.position = position;
    this.send();
    this.call().teleportObject();
  }

  remove(): void {
    if (this.removed) return;
    this.call().removeObject();
    this.world.members.objects.remove(this);
  }

  /** @internal */
  send(): void {
    const raw = this.call();
    this.write(this.world.engine.args);
    raw.setObject();
  }

  /** @internal */
  receive(): void {
    this.world.engine.answer.from(this.call().objectMotion()).vector(this.velocity).vector(this.#angularVelocity);
  }

  /** @internal */
  override write(args: Arguments): void {
    super.write(args);
    args.numbers[args.placeFor("scale", typeof this.scale)] = this.scale;
    args.field("stretch", this.#stretch).field("angularVelocity", this.#angularVelocity);
  }

  /** @internal */
  override copyFields(other: this): void {
    super.copyFields(other);
    this.scale = other.scale;
    this.stretch = other.stretch;
    this.angularVelocity = other.angularVelocity;
  }
}
