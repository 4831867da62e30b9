import { readFileSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { expect, test } from "@playwright/test";

import { forThisPage } from "../src/ui/advice";

const CRATES = ["author", "encode", "format", "source"];
const COMMAND = /[ (`]--[a-z]|`kcol (build|check|fix)/;
/** The page never writes to a disk, exports a model, moves an archive's KCL, or fixes a model that it has not built. */
const NEVER_SHOWN = /--into|To rebuild|^" --radius|fix ARCHIVE|build --fix|with --fix|wszst/;

const read = (path: string) => readFileSync(new URL(path, import.meta.url), "utf8");

function messagesOf(crate: string): string[] {
  const folder = `../../crates/kcol-${crate}/src/`;
  const paths = readdirSync(fileURLToPath(new URL(folder, import.meta.url)), { recursive: true, encoding: "utf8" });
  return paths
    .filter((path) => path.endsWith(".rs"))
    .map((path) =>
      read(folder + path)
        .replace(/^\s*\/\/.*$|'\\?"'/gm, "")
        .replace(/\\\r?\n\s*/g, ""),
    )
    .flatMap((code) => code.match(/"([^"\\]|\\.)*"/g) ?? [])
    .map((message) => message.replaceAll("{scale}", "100").replaceAll("{command}", "check"));
}

test("all of the library's advice names controls that the page has, and none of the command's options", () => {
  const advice = CRATES.flatMap(messagesOf).filter((message) => COMMAND.test(message) && !NEVER_SHOWN.test(message));
  expect(advice.length).toBeGreaterThan(10);
  const reworded = advice.map(forThisPage);
  expect(reworded.filter((message) => COMMAND.test(message))).toEqual([]);
  const labels = read("../index.html")
    .split(/<[^>]*>/)
    .map((text) => text.trim());
  for (const [, control] of reworded.join().matchAll(/“(.*?)”/g)) expect(labels).toContain(control);
});
