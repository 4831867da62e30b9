import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { type Route, test as withoutPage, expect } from "@playwright/test";

import { Source, build as buildKcl } from "kcol/full";
import { MODEL, archive, kcl, kmp, square } from "./courses";
import { answer, build, download, filesInUse, open, pickFiles, showTab, stallNext, test } from "./page";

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

test("the overlay goes when a drag does, a dropped model takes its flag file, and a KMP joins it later", async ({
  page,
}) => {
  const files = { "types.flag": "road* = 0x0003", "model.obj": MODEL.toString() };
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  const overlay = page.getByText("Drop to open");
  await page.getByRole("button", { name: "Help" }).click();
  // A drag leaves from Help, or from the canvas at the window's edge, or ends with no event.
  for (const leave of ["#help", "#canvas", undefined]) {
    await page.dispatchEvent(leave ?? "#canvas", "dragenter", { dataTransfer });
    await expect(overlay).toBeVisible();
    await (leave ? page.dispatchEvent(leave, "dragleave", { dataTransfer }) : page.mouse.move(500, 300));
    await expect(overlay).toBeHidden();
  }
  await page.dispatchEvent("#help", "dragenter", { dataTransfer });
  await page.dispatchEvent("#help", "drop", { dataTransfer });
  await expect(overlay).toBeHidden();
  await expect(page.locator("#help")).toBeHidden();
  await expect(page.locator("#legend-rows .name")).toHaveText(["03 off road", "06 boost panel", "0C wall"]);

  await pickFiles(page, { "other.kmp": kmp() });
  await expect(page.locator("#kmp-rows label")).toHaveText(["Starts1", "Drivers' route3", "Respawns1"]);
  await expect(page.locator("#course-name")).toHaveText("model.obj");
  await expect(filesInUse(page)).toHaveText(["Modelmodel.obj", "KMPother.kmp×", "Flagstypes.flag×"]);
  await showTab(page, "Race");
  await expect(page.locator("#race-note")).toContainText("follow the course's route");
});

test("an archive of several KCLs asks which, and names from files stay text", async ({ page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  const two = archive({ "a.kcl": kcl(), [`${markup}.kcl`]: kcl() });
  await pickFiles(page, { "two.arc": two });
  await answer(page, "Cancel");
  await expect(page.locator("#course-name")).toHaveText("demo.kcl");
  await pickFiles(page, { "two.arc": two });
  await answer(page, markup);
  await expect(page.locator("#course-name")).toHaveText(`two.arc/${markup}.kcl`);

  await open(page, { "named.obj": Buffer.from(MODEL.toString().replace("wall_F", `${markup}_F`)) });
  await showTab(page, "Check");
  await expect(page.locator("#check-list")).toContainText(markup);
  await pickFiles(page, { [`${markup}.kcl`]: Buffer.from("no") });
  await expect(page.getByRole("alert")).toContainText(markup);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});

test("a KCL whose bytes do not tell its dialect asks for it", async ({ page }) => {
  const bytes = Buffer.from(buildKcl(Source.open("a.obj", { "a.obj": MODEL }), { dialect: "3ds" }).bytes);
  // The thickness and the first normal are what tell floats from fixed point.
  bytes.writeFloatLE(0, 0x10);
  bytes.fill(0, bytes.readUInt32LE(4), bytes.readUInt32LE(4) + 12);
  await pickFiles(page, { "odd.kcl": bytes });
  await answer(page, "3ds");
  await expect(page.locator("#course-size")).toHaveText("6 prisms · 3ds KCL");
});

test("any KCL of a track can be chosen, to see or to replace", async ({ page }) => {
  const door = kcl(square(4000, "door_F0003"));
  await open(page, { "track.arc": archive({ "course.kcl": kcl(), "door.kcl": door }) });
  await expect(page.locator("#course-name")).toHaveText("track.arc/course.kcl");
  await page.getByLabel("The KCL in the track").selectOption("door.kcl");
  await expect(page.locator("#course-size")).toContainText("2 prisms");

  await open(page, { "model.obj": MODEL });
  await build(page);
  const files = { "track.arc": await download(page, "track.arc") };
  expect(Source.open("track.arc/door.kcl", files).prismCount).toBe(6);
  expect(files["track.arc"].includes(kcl())).toBe(true);
});

test("long work shows its progress, and Cancel leaves all as it was", async ({ page }) => {
  const job = (label: string) => page.locator(".job", { hasText: label });
  const cancel = async (label: string) => {
    await job(label).getByRole("button", { name: "Cancel" }).click();
    await expect(page.locator(".job")).toHaveCount(0);
  };
  await expect(page.locator("#check-badge")).toBeVisible();
  await stallNext(page, "start");
  await pickFiles(page, { "model.obj": MODEL });
  await cancel("Opening model.obj");
  await expect(page.locator("#course-name")).toHaveText("demo.kcl");

  await stallNext(page, "check");
  await open(page, { "model.obj": MODEL });
  await cancel("Checking model.obj");
  await showTab(page, "Check");
  await page.getByRole("button", { name: "Check again" }).click();
  await expect(page.locator("#check-list")).toContainText("Bean corner");

  await build(page);
  const built = await download(page, "model.kcl");
  await stallNext(page, "build");
  await page.getByLabel("Drop slivers").check();
  await expect(job("Building model.obj")).toContainText(/\d+ s/);
  await expect(job("Building model.obj").getByRole("progressbar")).toHaveJSProperty("position", 0.5);
  await expect(page.getByRole("button", { name: "Download model.kcl" })).toBeDisabled();
  await cancel("Building model.obj");
  await expect(page.getByLabel("Drop slivers")).not.toBeChecked();
  expect((await download(page, "model.kcl")).equals(built)).toBe(true);
});

test("the page goes on working when the network goes", async ({ page, context }) => {
  await context.setOffline(true);
  await context.route(/^http/, (route) => route.abort());
  await open(page, { "model.obj": MODEL });
  await build(page);
  await download(page, "model.kcl");
  await page.getByRole("button", { name: "Demo" }).click();
  await expect(page.locator("#course-name")).toHaveText("demo.kcl");
  await expect(page.locator("#check-badge")).toBeVisible();
});

withoutPage("if the engine does not download, the page gives the cure, and tries again", async ({ page }) => {
  const failures: [(route: Route) => Promise<void>, string][] = [
    [(route) => route.abort(), "check your connection, and reload the page"],
    [(route) => route.fulfill({ status: 404, body: "no" }), "check your connection, and reload the page"],
    [(route) => route.fulfill({ body: "<html>" }), "is damaged"],
  ];
  for (const [index, [fail, cure]] of failures.entries()) {
    await page.route("**/*.wasm", fail);
    await (index === 0 ? page.goto("./") : pickFiles(page, { "model.obj": MODEL }));
    await expect(page.getByRole("alert").nth(index)).toContainText(cure);
    await page.unrouteAll();
  }
  await open(page, { "model.obj": MODEL });
});
