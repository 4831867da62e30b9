import type * as Raw from "../wasm/kcol.js";
import { type Floats, floats, known, number, wrong } from "./checks.js";
import { type Engine, currentEngine } from "./engine.js";
import { type Point, copyDirection, copyPoint } from "./geometry.js";
import { Scene } from "./scene.js";
import { Source, checkSource } from "./source.js";
import { THREE_OPTIONS, type ThreeObject, type ThreeOptions } from "./three.js";

export interface MeshOptions {
  /** The direction that slopes are measured from. The default is +y. */
  up?: Point;
  /** The steepest floor, in degrees. The default is 50. With this or `up`, a Wii KCL's floors go by slope too. */
  maxSlope?: number;
  /** The types that stop a move. The default is all, or Mario Kart Wii's solid ones for a mesh with its types. */
  solid?: Raw.Mask;
  /** The types that can be passed from behind, as a shelf to jump up through. */
  oneWay?: Raw.Mask;
  /** Whether every cast and move meets the backs of faces. By default they meet those of open, double-sided sheets. */
  twoSided?: boolean;
  /** How far each prism extends behind its face, for `contacts`. A KCL has its own, and any other mesh has 0. */
  thickness?: number;
}

const MESH = ["up", "maxSlope", "solid", "oneWay", "twoSided", "thickness"] as const;
const BATCH_CAST = ["mask", "twoSided"] as const;

/** @internal */
export const CONTACT = ["rule", "previous", "mask", "groupSize", "pushes"] as const;

/** A mesh that the engine has made, on its way to the constructor. */
class Prepared {
  constructor(
    readonly engine: Engine,
    readonly raw: Raw.Mesh,
  ) {}
}

/** Triangles prepared for queries under the default rules. It never changes. */
export class Mesh extends Scene<Raw.Mesh> {
  /** @internal */
  readonly members = null;

  /** Prepares `source`, which can then be freed. */
  constructor(source: Source, options?: MeshOptions);
  /** @internal */
  constructor(source: Prepared);
  constructor(source: Source | Prepared, options?: MeshOptions) {
    const { engine, raw } = source instanceof Prepared ? source : prepare(checkSource(source), options);
    super(engine, raw);
  }

  /** Takes a three.js object and all that is under it, as they are drawn now. */
  static fromThree(root: ThreeObject, options: ThreeOptions & MeshOptions = {}): Mesh {
    const entries = Object.entries(known(options, [...THREE_OPTIONS, ...MESH]));
    const only = (keys: readonly string[]) => Object.fromEntries(entries.filter(([key]) => keys.includes(key)));
    const source = Source.fromThree(root, only(THREE_OPTIONS));
    try {
      return new Mesh(source, only(MESH));
    } finally {
      source.free();
    }
  }

  /** A closed box around the origin, with these lengths along x, y and z. */
  static cuboid(size: Point): Mesh {
    const engine = currentEngine();
    return new Mesh(new Prepared(engine, engine.bindings.Mesh.cuboid(...copyPoint("size", size))));
  }

  /** A copy with no solid type. As an object in a world, a closed one is a zone, which bodies enter and leave. */
  toZone(): Mesh {
    return new Mesh(new Prepared(this.engine, this.raw.toZone()));
  }

  /** Every triangle that is not degenerate, ready to draw. */
  faces(): Raw.Faces {
    return this.raw.faces() as Raw.Faces;
  }

  /** What each sphere touches. `spheres` has x, y, z and the radius of each. */
  contacts(spheres: Floats, options?: Raw.ContactOptions): Raw.Contacts {
    return this.raw.contacts(floats("spheres", spheres), contactOptions(known(options, CONTACT))) as Raw.Contacts;
  }

  /** The first hit of each sphere on its way to its target. A sphere of radius 0 is a ray. */
  cast(spheres: Floats, targets: Floats, options?: Raw.BatchCastOptions): Raw.Hits {
    return this.raw.castBatch(
      floats("spheres", spheres),
      floats("targets", targets),
      known(options, BATCH_CAST),
    ) as Raw.Hits;
  }

  /** What `moveAndSlide` gives for each sphere and its target. */
  slide(spheres: Floats, targets: Floats, options?: Raw.BatchCastOptions): Raw.Slides {
    return this.raw.slideBatch(
      floats("spheres", spheres),
      floats("targets", targets),
      known(options, BATCH_CAST),
    ) as Raw.Slides;
  }
}

function prepare(source: Source, options: MeshOptions = {}): Prepared {
  const { maxSlope } = known(options, MESH);
  if (maxSlope !== undefined && !(number("maxSlope", maxSlope) >= 0 && maxSlope <= 90)) {
    wrong("maxSlope", maxSlope, "degrees from 0 to 90");
  }
  const up = options.up === undefined ? undefined : copyDirection("up", options.up);
  return new Prepared(source.engine, new source.engine.bindings.Mesh(source.raw, { ...options, up }));
}

/** @internal */
export const contactOptions = (options: Raw.ContactOptions = {}): Raw.ContactOptions => ({
  ...options,
  previous: options.previous === undefined ? undefined : floats("previous", options.previous),
});
