import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { test as withoutPage, expect } from "@playwright/test";

import { MODEL, archive, kcl, kmp } from "./courses";
import { open, pickFiles, showTab, test } from "./page";

withoutPage("the site is under 5 MB", () => {
  const dist = fileURLToPath(new URL("../dist", import.meta.url));
  const sizes = readdirSync(dist, { recursive: true, encoding: "utf8" }).map((path) => statSync(join(dist, path)).size);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(5_000_000);
});

test("a bad file gets the library's message, and the page goes on working", async ({ page }) => {
  await pickFiles(page, { "cut.kcl": kcl().subarray(0, 100) });
  await expect(page.getByRole("alert")).toContainText(/^cut\.kcl: byte 0x/);
  await pickFiles(page, { "bad.kmp": Buffer.from("no") });
  await expect(page.getByRole("alert").last()).toContainText("bad.kmp: byte 0x0: this is not a KMP");
  await expect(page.locator("#course-name")).toHaveText("demo.kcl");
  await showTab(page, "Probe");
  await expect(page.locator("#probe-answer")).toContainText(/[1-9]\d* contact/);

  await open(page, { "good.kcl": kcl(), "second.kcl": kcl() });
  await expect(page.locator("#notices")).toContainText("Not used: second.kcl.");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("a dropped model takes its flag file, and a KMP joins it later", async ({ page }) => {
  const files = { "types.flag": "road* = 0x0003", "model.obj": MODEL.toString() };
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.dispatchEvent("#canvas", "dragenter", { dataTransfer });
  await expect(page.getByText("Drop to open")).toBeVisible();
  await page.dispatchEvent("#drop-zone", "drop", { dataTransfer });
  await expect(page.locator("#legend-rows .name")).toHaveText(["03 off road", "06 boost panel", "0C wall"]);

  await pickFiles(page, { "other.kmp": kmp() });
  await expect(page.locator("#kmp-rows label")).toHaveText(["Starts1", "Drivers' route3", "Respawns1"]);
  await expect(page.locator("#course-name")).toHaveText("model.obj");
  await expect(page.locator("#race-note")).toContainText("follow the course's route");
});

test("an archive of several KCLs asks which, and names from files stay text", async ({ page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await pickFiles(page, { "two.arc": archive({ "a.kcl": kcl(), [`${markup}.kcl`]: kcl() }) });
  await page.getByRole("button", { name: markup }).click();
  await expect(page.locator("#course-name")).toHaveText(`two.arc/${markup}.kcl`);

  await open(page, { "named.obj": Buffer.from(MODEL.toString().replace("wall_F", `${markup}_F`)) });
  await showTab(page, "Check");
  await expect(page.locator("#check-list")).toContainText(markup);
  await pickFiles(page, { [`${markup}.kcl`]: Buffer.from("no") });
  await expect(page.getByRole("alert")).toContainText(markup);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});
