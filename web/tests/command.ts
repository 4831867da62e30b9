import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
/** `cargo test` or `cargo build -p kcol-cli` makes it. */
const KCOL = resolve(root, process.env.CARGO_TARGET_DIR ?? "target", "debug", "kcol");

/** Runs the command among `files`. It returns the file `output` if that is named, or else what was printed. */
export function command(args: string, files: Record<string, Buffer>, output?: string): Buffer {
  const cwd = mkdtempSync(join(tmpdir(), "kcol-viewer-"));
  try {
    for (const [name, bytes] of Object.entries(files)) writeFileSync(join(cwd, name), bytes);
    const printed = execFileSync(KCOL, args.split(" "), { cwd, stdio: "pipe" });
    return output === undefined ? printed : readFileSync(join(cwd, output));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
