import type { Engine } from "./engine.js";

/** Something in WebAssembly's memory. It is freed when it is garbage collected, or at once by `free` or `using`. */
export abstract class Resource<Raw extends { free(): void }> {
  /** @internal */
  readonly engine: Engine;
  #raw: Raw | undefined;

  /** @internal */
  constructor(engine: Engine, raw: Raw) {
    this.engine = engine;
    this.#raw = raw;
  }

  /**
   * An error that is thrown from inside WebAssembly leaks its stack, so a freed pointer must never get there.
   * @internal
   */
  get raw(): Raw {
    if (this.#raw === undefined) throw new Error("this has been freed; make a new one, or call `free` later");
    return this.#raw;
  }

  /**
   * The same, for a call into `engine`.
   * @internal
   */
  rawIn(engine: Engine): Raw {
    if (engine !== this.engine) {
      throw new Error('one of these was made before "kcol/full" was loaded; await its `init` before making anything');
    }
    return this.raw;
  }

  /** Gives its memory back. Any later use of it is an error. */
  free(): void {
    this.#raw?.free();
    this.#raw = undefined;
  }

  [Symbol.dispose](): void {
    this.free();
  }
}
