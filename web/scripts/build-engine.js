// Compiles crates/kcol-wasm, and puts it in the npm package's folder with its JavaScript and its licences.

import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const root = fileURLToPath(new URL("../..", import.meta.url));
const wasmOpt = join(root, "web", "node_modules", "binaryen", "bin", "wasm-opt");
const packageFolder = join(root, "web", "kcol");

/**
 * Runs a program in the checkout, and returns what it printed. If it fails, this prints `cure` and exits.
 * @param {string} program
 * @param {string[]} args
 * @param {string} cure
 */
function run(program, args, cure) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: "utf8", stdio: [0, "pipe", 2] });
  if (status !== 0) {
    console.error(`error: \`${program} ${args[0] ?? ""}\` failed; ${cure}`);
    process.exit(1);
  }
  return stdout;
}

/** The wasm-bindgen command of the crate's own version: the one on the path, or else one installed under target/. */
function wasmBindgen() {
  const manifest = readFileSync(join(root, "crates", "kcol-wasm", "Cargo.toml"), "utf8");
  const version = /^wasm-bindgen = "=(.+)"/m.exec(manifest)?.[1] ?? "";
  const tools = process.env.KCOL_TOOLS ?? join(root, "target", "tools");
  const folder = join(tools, `wasm-bindgen-${version}`);
  const installed = join(folder, "bin", "wasm-bindgen");
  const fits = (/** @type {string} */ program) => {
    const { status, stdout } = spawnSync(program, ["--version"], { encoding: "utf8" });
    return status === 0 && stdout.trim().endsWith(` ${version}`);
  };
  const found = ["wasm-bindgen", installed].find(fits);
  if (found) return found;
  // Unoptimised, it compiles sooner and still runs in seconds.
  const install = ["install", "wasm-bindgen-cli", "--version", version, "--bin", "wasm-bindgen", "--debug"];
  run("cargo", [...install, "--root", folder], `put wasm-bindgen ${version} on the path`);
  return installed;
}

// Where there is no rustup, or it cannot add the target, the build's own message says what is missing.
const libraries = run("rustc", ["--print", "target-libdir", "--target", TARGET], "install Rust from https://rustup.rs");
if (!existsSync(libraries.trim())) spawnSync("rustup", ["target", "add", TARGET], { cwd: root, stdio: "inherit" });

// Even when it optimises for size, LLVM inlines far more of what is marked `#[inline]` than pays here.
const flags = `target.${TARGET}.rustflags = ["-Ctarget-feature=+simd128", "-Cllvm-args=-inlinehint-threshold=70"]`;
const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const build = [
  "build",
  "--locked",
  "--profile",
  "wasm",
  "-p",
  "kcol-wasm",
  "--target",
  TARGET,
  "--target-dir",
  targetFolder,
];
const compiled = join(targetFolder, TARGET, "wasm", "kcol_wasm.wasm");
const output = ["--target", "web", "--omit-default-module-path"];

// A game loads the first module. The second has files, authoring and the viewer too.
for (const [name, features] of Object.entries({ kcol: ["--no-default-features"], full: [] })) {
  run("cargo", [...build, ...features, "--config", flags], `it needs Rust, and \`rustup target add ${TARGET}\``);
  const files = ["--out-dir", join(packageFolder, "wasm"), "--out-name", name];
  run(wasmBindgen(), [compiled, ...output, ...files], "see its message above");
  // Functions of like names have like code, which compresses better side by side. This also drops the names.
  // Higher levels of optimisation make a file that compresses worse.
  const wasm = join(packageFolder, "wasm", `${name}_bg.wasm`);
  run(process.execPath, [wasmOpt, wasm, "-O1", "--reorder-functions-by-name", "-o", wasm], "run `npm ci` in web/");
}

for (const licence of readdirSync(root).filter((name) => name.startsWith("LICENSE-"))) {
  copyFileSync(join(root, licence), join(packageFolder, licence));
}
