import type * as Raw from "../wasm/kcol.js";
import { ALL, type Arguments } from "./arguments.js";
import type { Body } from "./body.js";
import { flag, instance, known } from "./checks.js";
import type { Point, Shape } from "./geometry.js";
import type { Members } from "./registry.js";
import { Resource } from "./resource.js";
import { Hit, Part, Slide, Touch, readList, readOptional, target } from "./results.js";
import type { Name } from "./source.js";

/** What a query may meet. */
export interface Filter {
  /** The types of triangle. The default is each mesh's solid ones, and only those ever stop a move. */
  mask?: Raw.Mask;
  /** In a world, the layers of the objects that it meets. The default is all. */
  objects?: number;
  /** In a world, the layers of the bodies that it meets. The default is all. */
  bodies?: number;
  /** A body that it leaves out, such as the one that is looking. */
  except?: Body | null;
}

export interface CastOptions extends Filter {
  /** Whether the backs of triangles are hit too. */
  twoSided?: boolean;
}

export interface NearestOptions extends Filter {
  /** How far from the shape's surface to look. There is no limit by default, and a small one is faster. */
  limit?: number;
}

const FILTER = ["mask", "objects", "bodies", "except"] as const;
const NEAREST = [...FILTER, "limit"] as const;
const CAST = [...FILTER, "twoSided"] as const;

/**
 * A `Mesh` or a `World`. Both answer these queries.
 *
 * Each takes a result to fill as its last argument, `into`. One that answers with a list then fills the first items of
 * your array, and returns their count.
 */
export abstract class Scene<Bound extends Raw.Mesh | Raw.World = Raw.Mesh | Raw.World> extends Resource<Bound> {
  /**
   * Its bodies and objects, if it is a world.
   * @internal
   */
  abstract readonly members: Members | null;

  /** The first hit of a ray from one point to another, or null. */
  ray(from: Point, to: Point, options?: CastOptions, into?: Hit): Hit | null {
    this.#writeOptions(this.engine.args.begin().pointShape("from", from).point("to", to).flag(false), options);
    return this.#firstHit(into);
  }

  /** The same for a ray that goes `length` in a direction, which need not be a unit vector. */
  rayAlong(from: Point, direction: Point, length = Infinity, options?: CastOptions, into?: Hit): Hit | null {
    const args = this.engine.args.begin().pointShape("from", from).point("direction", direction);
    this.#writeOptions(args.flag(true).number("length", length), options);
    return this.#firstHit(into);
  }

  /** The first hit of a sphere or a capsule whose centre moves to `to`, or null. */
  sweep(shape: Shape, to: Point, options?: CastOptions, into?: Hit): Hit | null {
    this.#writeSweep(shape, to, options);
    return this.#firstHit(into);
  }

  /** The same for a shape that goes `length` in a direction. */
  sweepAlong(shape: Shape, direction: Point, length = Infinity, options?: CastOptions, into?: Hit): Hit | null {
    const args = this.engine.args.begin().shape(shape).point("direction", direction);
    this.#writeOptions(args.flag(true).number("length", length), options);
    return this.#firstHit(into);
  }

  /** Whether a point or a shape would hit anything on its way to `to`. This is all that a line of sight needs. */
  isBlocked(shape: Shape, to: Point, options?: CastOptions): boolean {
    this.#writeSweep(shape, to, options);
    return this.raw.isBlocked();
  }

  /** A hit for each triangle and hitbox that a point or a shape meets on its way to `to`, the nearest first. */
  castAll(shape: Shape, to: Point, options?: CastOptions): Hit[];
  castAll(shape: Shape, to: Point, options: CastOptions | undefined, into: Hit[]): number;
  castAll(shape: Shape, to: Point, options?: CastOptions, into?: Hit[]): Hit[] | number {
    this.#writeSweep(shape, to, options);
    return readList(Hit, this.engine.answer.from(this.raw.castAll()), this.members, into);
  }

  /** A touch for each triangle and hitbox that a shape overlaps, from either side. */
  overlaps(shape: Shape, filter?: Filter): Touch[];
  overlaps(shape: Shape, filter: Filter | undefined, into: Touch[]): number;
  overlaps(shape: Shape, filter?: Filter, into?: Touch[]): Touch[] | number {
    this.#writeFilter(this.engine.args.begin().shape(shape), known(filter, FILTER));
    return readList(Touch, this.engine.answer.from(this.raw.overlaps()), this.members, into);
  }

  /** What is nearest to a point or a shape, or else what it is deepest in. It is null if the options leave nothing. */
  nearest(shape: Shape, options?: NearestOptions, into?: Touch): Touch | null {
    known(options, NEAREST);
    const args = this.engine.args.begin().shape(shape);
    if (options?.limit === undefined) args.number("limit", Infinity);
    else args.numbers[args.placeFor("limit", typeof options.limit)] = options.limit;
    this.#writeFilter(args, options);
    return readOptional(Touch, this.engine.answer.from(this.raw.nearest()), this.members, into);
  }

  /** Frees a shape, and then moves its centre as near to `to` as it can get by sliding along what it hits. */
  moveAndSlide(shape: Shape, to: Point, options?: CastOptions, into?: Slide): Slide {
    this.#writeSweep(shape, to, options);
    return target(Slide, into).read(this.engine.answer.from(this.raw.slide()), this.members);
  }

  /** The nearest place where a shape overlaps nothing solid. */
  pushOut(shape: Shape, filter?: Filter, into?: Slide): Slide {
    this.#writeFilter(this.engine.args.begin().shape(shape), known(filter, FILTER));
    return target(Slide, into).read(this.engine.answer.from(this.raw.pushOut()), this.members);
  }

  /** The group and the material of a hit or a touch, if it is on a triangle from a model or from three.js. */
  nameOf(part: Part): Name | null {
    const { prism, object } = instance("part", part, Part, "a hit or a touch");
    // Its id could name another object: in another world, or after a rollback.
    if (object && !this.members?.objects.has(object)) return null;
    const args = this.engine.args.begin();
    if (args.has(object)) args.id(object);
    return prism < 0 ? null : (this.raw.nameOf(prism) as Name | null);
  }

  #firstHit(into: Hit | undefined): Hit | null {
    return readOptional(Hit, this.engine.answer.from(this.raw.cast()), this.members, into);
  }

  #writeSweep(shape: Shape, to: Point, options: CastOptions | undefined): void {
    this.#writeOptions(this.engine.args.begin().shape(shape).point("to", to).flag(false), options);
  }

  #writeOptions(args: Arguments, options: CastOptions | undefined): void {
    this.#writeFilter(args, known(options, CAST));
    args.flag(flag("twoSided", options?.twoSided));
  }

  #writeFilter(args: Arguments, filter: Filter | undefined): void {
    if (!args.has(filter)) return;
    if (args.has(filter.mask)) args.mask(filter.mask);
    this.writeTargets(args, filter);
  }

  /** @internal */
  writeTargets(args: Arguments, { objects = ALL, bodies = ALL, except }: Filter): void {
    args.bits("objects", objects).bits("bodies", bodies);
    if (this.members) this.members.bodies.writeOptional(args, "except", except);
    else args.flag(false);
  }
}
