import type * as Full from "../wasm/full.js";
import type * as Raw from "../wasm/kcol.js";
import { type Floats, bytes, callback, floats, known, text, wholeNumbers, wrong } from "./checks.js";
import { currentEngine, fullEngine } from "./engine.js";
import { Resource } from "./resource.js";
import { type ThreeObject, type ThreeOptions, drawnTriangles } from "./three.js";

/** The names of a triangle. Either is empty if there is none. */
export interface Name {
  /** Its three.js object, glTF node or OBJ group. */
  group: string;
  material: string;
}

const OPEN = ["dialect", "flags", "prefer", "skipUnflagged", "scale", "up"] as const;

/** A course or a model, decoded and validated. Meshes, builds and checks start from one. */
export class Source extends Resource<Raw.Source> {
  /**
   * Opens the file `path` among `files`, which has each file's bytes under its name. It needs the `init` of `kcol/full`.
   *
   * It may be a KCL, an archive, an OBJ or a glTF. A flag file, a KMP and a glTF's buffers are looked for among `files`
   * as they would be on disk, and a path such as `track.szs/name.kcl` chooses a file in an archive.
   */
  static open(path: string, files: Record<string, Uint8Array | ArrayBuffer>, options?: Raw.OpenOptions): Source {
    const engine = fullEngine("Source.open");
    if (Object.prototype.toString.call(files) !== "[object Object]") {
      wrong("files", files, "an object with each file's bytes under its name");
    }
    const named = Object.entries(files).map(([name, file]) => [name, bytes(`files["${name}"]`, file)] as const);
    const raw = engine.bindings.Source.open(text("path", path), Object.fromEntries(named), known(options, OPEN));
    return new Source(engine, raw);
  }

  /**
   * Takes triangles that run counter-clockwise seen from the front, with one attribute each, or none for all 0.
   *
   * `positions` has x, y and z for each vertex. With no `indices`, every three vertices are a triangle.
   */
  static fromTriangles(
    positions: Floats,
    indices?: ArrayLike<number> | null,
    attributes?: ArrayLike<number> | null,
  ): Source {
    const engine = currentEngine();
    const raw = engine.bindings.Source.fromTriangles(
      floats("positions", positions),
      indices === undefined || indices === null ? null : new Uint32Array(wholeNumbers("indices", indices, 2 ** 32 - 1)),
      new Uint16Array(wholeNumbers("attributes", attributes ?? [], 0xffff)),
    );
    return new Source(engine, raw);
  }

  /** Takes the triangles of a three.js object and all that is under it, as they are drawn. */
  static fromThree(root: ThreeObject, options?: ThreeOptions): Source {
    const engine = currentEngine();
    const { corners, pieces } = drawnTriangles(root, options);
    return new Source(engine, engine.bindings.Source.fromPieces(corners, pieces));
  }

  /** The number of prisms or triangles, degenerate ones included. */
  get prismCount(): number {
    return this.raw.prismCount;
  }

  /** The dialect, if it is a KCL. */
  get dialect(): Raw.Dialect | undefined {
    return this.raw.dialect;
  }

  /** As `dialect`, but `"odyssey"` or `"deluxe"` in place of `"switch"`. */
  get game(): Raw.Dialect | undefined {
    return this.raw.game;
  }

  /** What the user should know about the file, though it could be read. Each is one sentence with its cure. */
  get warnings(): string[] {
    return this.raw.warnings;
  }

  /** The names that a model's triangles have. */
  get names(): Name[] {
    return this.raw.names() as Name[];
  }

  /** The triangles of a model whose names are `wanted`, numbered anew. It is an error if there are none. */
  select(wanted: (name: Name) => boolean): Source {
    callback("wanted", wanted);
    const flags = Uint8Array.from(this.names, (name) => (wanted(name) ? 1 : 0));
    return new Source(this.engine, this.raw.select(flags));
  }
}

/** @internal */
export const fullSource = (source: Source, engine: ReturnType<typeof fullEngine>): Full.Source =>
  checkSource(source).rawIn(engine);

/** @internal */
export const checkSource = (source: Source): Source =>
  source instanceof Source ? source : wrong("source", source, "a Source. For three.js, use `Mesh.fromThree`");
