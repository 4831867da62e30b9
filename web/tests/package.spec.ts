// The package as a user gets it: packed, installed outside the checkout, and run by Node and by each bundler.

import { execFileSync, execSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

import { type Page, expect, test } from "@playwright/test";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";

const MAX_DOWNLOAD = 400_000;

const inWeb = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const readText = (path: string) => readFileSync(inWeb(path), "utf8").replaceAll("\r", "");

let folder: string;
const write = (name: string, text: string) => writeFileSync(join(folder, name), text);
const node = (...args: string[]) =>
  execFileSync(process.execPath, args, { cwd: folder, encoding: "utf8", env: { ...process.env, FORCE_COLOR: "0" } });
const script = (code: string) => node("--input-type=module", "--eval", code).trim();

/** A game that shows its hero's height, or else the error. It keeps every export, as the largest game would. */
const game = (wasm = "") => `
  import * as kcol from "kcol";
  globalThis.kcol = kcol;
  kcol.init(${wasm}).then(() => {
    const hero = new kcol.Character(0.4, 1.8, [0, 2, 0]);
    hero.walk(kcol.Mesh.cuboid([9, 1, 9]), [0, -5, 0]);
    return "height " + hero.position[1];
  }).catch(String).then((text) => (document.body.textContent = text));`;
const PAGE = '<!doctype html><body><script type="module" src="./main.js"></script>';

/** Opens a bundler's output, and returns what the page says. */
async function shown(page: Page, output: string): Promise<string> {
  if (!existsSync(join(folder, output, "index.html"))) write(join(output, "index.html"), PAGE);
  const server = await vite.preview({ ...viteOptions(), build: { outDir: output } });
  return visit(page, server);
}

async function visit(page: Page, server: vite.PreviewServer | vite.ViteDevServer): Promise<string> {
  try {
    await page.goto(String(server.resolvedUrls?.local[0]));
    await expect(page.locator("body")).not.toBeEmpty();
    return await page.locator("body").innerText();
  } finally {
    await page.goto("about:blank");
    await server.close();
  }
}

const viteOptions = (): vite.InlineConfig => {
  const address = { host: "127.0.0.1", port: 4318 };
  return { root: folder, configFile: false, logLevel: "error", server: address, preview: address };
};

test.beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "kcol-"));
  const shell = (command: string) => execSync(command, { cwd: folder, encoding: "utf8" }).trim();
  write("package.json", '{ "type": "module" }');
  shell(`npm install --offline --no-audit --no-fund ./${shell(`npm pack --silent "${inWeb("kcol")}"`)}`);
  write("index.html", PAGE);
  write("main.js", game());
});

test.afterAll(() => rmSync(folder, { recursive: true }));

test("the manual's examples compile with the package's types, and print what they say", () => {
  mkdirSync(join(folder, "manual"));
  copyFileSync(inWeb("../data/demo.obj"), join(folder, "course.obj"));
  const blocks = [...readText("../docs/javascript.md").matchAll(/```ts\n(.*?)```/gs)].map(([, code = ""]) => code);
  const platformer = readText("src/platformer/game.ts");
  expect(blocks).toContain(platformer);
  expect(platformer.split("\n").length).toBeLessThan(100);

  const examples = blocks.filter((code) => code !== platformer);
  examples.forEach((code, index) => write(`manual/${index}.ts`, code));
  const types = ["--types", "node", "--typeRoots", inWeb("node_modules/@types")];
  const files = examples.map((_, index) => `manual/${index}.ts`);
  node(inWeb("node_modules/typescript/bin/tsc"), "--strict", "--module", "nodenext", ...types, ...files);
  examples.forEach((code, index) => {
    const promised = [...code.matchAll(/console\.log.* \/\/ (.*\n)/g)].map(([, line]) => line).join("");
    expect(promised).not.toBe("");
    expect(node(`manual/${index}.js`)).toBe(promised);
  });
  expect(readFileSync(join(folder, "course.kcl")).equals(readFileSync(inWeb("../data/demo.kcl")))).toBe(true);
});

test("a missing `init` names the cure, and the two entry points can be loaded one after the other", () => {
  const lines = script(`
    import { Character, Mesh, Source, init } from "kcol";
    import * as full from "kcol/full";
    const attempt = (call) => { try { call(); console.log("works"); } catch (error) { console.log(error.message); } };
    attempt(() => Mesh.cuboid([1, 1, 1]));
    await init(new Uint8Array(8)).catch((error) => console.log(error.message));
    await Promise.all([init(), init()]);
    attempt(() => Source.open("a.obj", {}));
    const [early, hero] = [Mesh.cuboid([1, 1, 1]), new Character(0.4, 1.8, [0, 2, 0])];
    await full.init();
    await init();
    attempt(() => hero.walk(early, [0, -5, 0]));
    attempt(() => hero.walk(Mesh.cuboid([1, 1, 1]), [0, -5, 0]));
    attempt(() => full.check(Source.fromTriangles([0, 0, 0, 0, 0, 700, 700, 0, 0])));`);
  const expected = [
    "`await init()`",
    "its URL or bytes",
    'from "kcol/full"',
    "works",
    "before making anything",
    "works",
  ];
  expect(lines.split("\n")).toEqual(expected.map((part) => expect.stringContaining(part)));
});

test("both entry points give the same contacts and hits", () => {
  const contactsFrom = (entry: string) =>
    script(`
      import { Mesh, init } from "${entry}";
      await init();
      const numbers = (length, phase) => Array.from({ length }, (_, at) => Math.sin(at * at + phase) + (at % 4 === 3));
      const options = [{ rule: "overlap" }, { groupSize: 7 }, { previous: numbers(900, 1) }, { mask: 2 }];
      const contacts = options.map((each) => Mesh.cuboid([1, 2, 1]).contacts(numbers(1200, 0), each));
      const hits = Mesh.cuboid([1, 2, 1]).cast(numbers(1200, 0).map((x, at) => (at % 8 === 3 ? 0 : x)), numbers(900, 1));
      console.log(JSON.stringify([contacts, hits]));`);
  const contacts = contactsFrom("kcol");
  expect(contacts.length).toBeGreaterThan(10_000);
  expect(contacts).toBe(contactsFrom("kcol/full"));
});

test("a frame loop makes no garbage", () => {
  copyFileSync(inWeb("scripts/garbage.js"), join(folder, "garbage.js"));
  // With room for a whole round's garbage, no collection can hide any.
  expect(node("--min-semi-space-size=64", "--no-concurrent-recompilation", "garbage.js")).toBe("0\n");
});

test("Vite builds a game whose whole download is under 400 KB", async ({ page }) => {
  await vite.build(viteOptions());
  const assets = join(folder, "dist", "assets");
  const sizes = readdirSync(assets).map((name) => gzipSync(readFileSync(join(assets, name))).length);
  const download = sizes.reduce((sum, size) => sum + size);
  console.log(`a game downloads ${download} bytes`);
  expect(download).toBeLessThan(MAX_DOWNLOAD);
  expect(await shown(page, "dist")).toBe("height 0.5");
});

test("Vite's development server runs a game", async ({ page }) => {
  const server = await vite.createServer(viteOptions());
  expect(await visit(page, await server.listen())).toBe("height 0.5");
});

test("webpack builds a game", async ({ page }) => {
  const compiler = webpack({
    context: folder,
    mode: "production",
    entry: "./main.js",
    output: { path: join(folder, "webpack") },
  });
  const stats = await promisify(compiler.run.bind(compiler))();
  expect(stats?.compilation.errors).toEqual([]);
  expect(await shown(page, "webpack")).toBe("height 0.5");
});

test("esbuild leaves the WebAssembly behind, and the error's cure works", async ({ page }) => {
  const bundle = async (contents: string) => {
    const outfile = join(folder, "esbuild", "main.js");
    await esbuild.build({
      stdin: { contents, resolveDir: folder },
      bundle: true,
      format: "esm",
      outfile,
      loader: { ".wasm": "file" },
    });
    return shown(page, "esbuild");
  };
  const cure = 'import url from "kcol/kcol.wasm"';
  expect(await bundle(game())).toContain(`\`${cure}\` and \`--loader:.wasm=file\``);
  expect(await bundle(`${cure};${game("url")}`)).toBe("height 0.5");
});
