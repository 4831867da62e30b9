import { type Remote, wrap } from "comlink";

import wasmUrl from "../../kcol/wasm/full_bg.wasm?url";
import type { CourseFiles } from "./files";
import type { Api } from "./worker";

/** It is compiled once for all workers. Compiling from a stream would need the server to know the file's type. */
const compiled = fetch(wasmUrl).then(async (response) => WebAssembly.compile(await response.arrayBuffer()));

/** The archive holds several KCLs, and the user must choose. */
export class SeveralCourses extends Error {
  constructor(readonly members: string[]) {
    super("the archive holds several KCLs");
  }
}

/** The engine in a worker of its own, with one course open. */
export class Engine {
  private readonly worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  readonly api: Remote<Api> = wrap<Api>(this.worker);
  private markClosed = (): void => undefined;
  readonly closed = new Promise<undefined>((resolve) => (this.markClosed = () => resolve(undefined)));

  /** If this fails, the worker is ended. */
  async open(files: CourseFiles): Promise<void> {
    const failsToStart = new Promise<never>((_, reject) => {
      this.worker.onerror = () => reject(new Error("the engine did not start; reload the page"));
    });
    try {
      const members = await Promise.race([failsToStart, this.api.open(await compiled, files)]);
      if (members) throw new SeveralCourses(members);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Stops whatever it is doing. Calls that are under way never return. */
  close(): void {
    this.worker.terminate();
    this.markClosed();
  }
}
