// Reads what a call has left in WebAssembly's memory. `crates/kcol-wasm/src/answer.rs` writes it.

import type { Vector } from "../wasm/kcol.js";
import { readVector } from "./geometry.js";

export class Answer {
  readonly #memory: WebAssembly.Memory;
  /** The whole memory. */
  numbers = new Float64Array();
  #at = 0;

  constructor(memory: WebAssembly.Memory) {
    this.#memory = memory;
  }

  /** Starts on the answer at the index that a call has returned. */
  from(index: number): this {
    // A view is emptied when the memory grows.
    if (this.numbers.length === 0) this.numbers = new Float64Array(this.#memory.buffer);
    this.#at = index;
    return this;
  }

  /** The index of the next `count` numbers. Callers read fractions themselves, since returning one can allocate. */
  take(count: number): number {
    this.#at += count;
    return this.#at - count;
  }

  integer(): number {
    return this.numbers[this.#at++] | 0;
  }

  flag(): boolean {
    return this.numbers[this.#at++] !== 0;
  }

  vector(into: Vector): this {
    readVector(this.numbers, this.take(3), into);
    return this;
  }
}
