import { type Remote, wrap } from "comlink";

import wasmUrl from "../../kcol/wasm/full_bg.wasm?url";
import { downloadOnce } from "./download";
import type { Api } from "./worker";
// The worker's code is a part of the page's, so that starting one needs no network.
import EngineWorker from "./worker?worker&inline";

/** It is compiled once for all workers. Compiling from a stream would need the server to know the file's type. */
export const compiledEngine = downloadOnce(wasmUrl, "kcol's engine", (bytes) =>
  WebAssembly.compile(bytes).catch(() => {
    throw new Error(
      "kcol's engine is damaged, or this browser lacks WebAssembly's SIMD; reload the page, or update it",
    );
  }),
);

/** The engine in a worker of its own, with one course open. */
export class Engine {
  private readonly worker = new EngineWorker();
  readonly api: Remote<Api> = wrap<Api>(this.worker);
  private markClosed = (): void => undefined;
  readonly closed = new Promise<undefined>((resolve) => (this.markClosed = () => resolve(undefined)));

  async start(): Promise<void> {
    const failsToStart = new Promise<never>((_, reject) => {
      this.worker.onerror = () => reject(new Error("kcol's engine did not start; reload the page"));
    });
    await Promise.race([failsToStart, compiledEngine().then((module) => this.api.start(module))]);
  }

  /** Stops whatever it is doing. Calls that are under way never return. */
  close(): void {
    this.worker.terminate();
    this.markClosed();
  }
}
