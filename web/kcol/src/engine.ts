// Loading a WebAssembly module, and knowing which one is in use.

import { read } from "#read";

import type * as FullBindings from "../wasm/full.js";
import type * as GameBindings from "../wasm/kcol.js";
import { Answer } from "./answer.js";
import { Arguments } from "./arguments.js";

export type InitInput = GameBindings.InitInput;

type Bindings = typeof GameBindings | typeof FullBindings;

/** One loaded module. What is made in it stays in it. */
export interface Engine {
  readonly bindings: Bindings;
  readonly args: Arguments;
  readonly answer: Answer;
}

let current: Engine | undefined;

const isFull = (bindings: Bindings) => "build" in bindings;

export const isLoaded = (): boolean => current !== undefined;

/** The engine that new things are made in. */
export function currentEngine(): Engine {
  if (!current) throw new Error("kcol is not loaded; import `init`, and `await init()` before anything else");
  return current;
}

/** The same, for a `call` that only `kcol/full` has. */
export function fullEngine(call: string): Engine & { bindings: typeof FullBindings } {
  if (!current || !isFull(current.bindings)) {
    throw new Error(`\`${call}\` needs the whole engine; import \`init\` from "kcol/full", and \`await init()\` first`);
  }
  return current as Engine & { bindings: typeof FullBindings };
}

/** A function that loads a module once, however often it is called. It can be tried again after a failure. */
export function loader(bindings: Bindings, file: string, ownUrl: () => URL): (wasm?: InitInput) => Promise<void> {
  let loading: Promise<void> | undefined;

  async function load(given: InitInput | undefined): Promise<void> {
    const wasm = given ?? ownUrl();
    const { memory } = await bindings.default({ module_or_path: wasm instanceof URL ? await read(wasm) : wasm });
    const args = new Arguments(memory, bindings.argumentsIndex(), bindings.parseMask);
    if (!current || isFull(bindings)) current = { bindings, args, answer: new Answer(memory) };
  }

  function fail(cause: unknown): never {
    loading = undefined;
    throw new Error(
      `kcol could not load "${file}". If a bundler has moved the code without it, give \`init\` its URL or bytes: ` +
        `with Vite, \`import url from "${file}?url"\`; with esbuild, \`import url from "${file}"\` and ` +
        `\`--loader:.wasm=file\`. The cause: ${String(cause)}`,
      { cause },
    );
  }

  return (wasm) => (loading ??= load(wasm).catch(fail));
}
