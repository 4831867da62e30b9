import type * as Full from "../wasm/full.js";
import { type Floats, floats, known } from "./checks.js";
import { fullEngine } from "./engine.js";
import { CONTACT, contactOptions } from "./mesh.js";
import { Resource } from "./resource.js";
import { type Source, fullSource } from "./source.js";

/** A KCL that answers as Mario Kart Wii does: the same prisms in the same order, with the same bits and faults. */
export class GameMesh extends Resource<Full.GameMesh> {
  /** Prepares `source`, which can then be freed. A model is first built into a KCL. */
  constructor(source: Source) {
    const engine = fullEngine("GameMesh");
    super(engine, new engine.bindings.GameMesh(fullSource(source, engine)));
  }

  /** What each sphere touches. `spheres` has x, y, z and the radius of each. */
  contacts(spheres: Floats, options: Full.GameContactOptions = {}): Full.GameContacts {
    const { bounds } = known(options, [...CONTACT, "bounds"]);
    const cached = bounds === undefined ? undefined : floats("bounds", bounds);
    return this.raw.contacts(floats("spheres", spheres), contactOptions(options), cached) as Full.GameContacts;
  }
}
