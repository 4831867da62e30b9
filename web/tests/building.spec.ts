import { type Page, expect } from "@playwright/test";

import { Mesh, Source, check } from "kcol/full";
import { command } from "./command";
import { MODEL, archive, kcl, kclWithHoles, kmp, movedModel, square } from "./courses";
import { answer, build, download, filesInUse, open, pickFiles, showTab, stallNext, surfaces, test } from "./page";

const SOFT_WALL = 0x800c;

const track = () => archive({ "course.kcl": kcl(square(8000, "old_F0003")), "course.kmp": kmp(), "a.brres": MODEL });

const attributesOf = (name: string, bytes: Buffer) => [
  ...new Mesh(Source.open(name, { [name]: bytes })).faces().attributes,
];

async function setNumber(page: Page, label: string, value: string): Promise<void> {
  await page.getByRole("spinbutton", { name: label }).fill(value);
  await page.keyboard.press("Tab");
}

test("a model and a track, in either order or together, make the command's track", async ({ page }) => {
  const model = { "model.obj": MODEL };
  const old = { "track.szs": track() };
  const expected = command("build model.obj --into track.szs --fix", { ...model, ...old }, "track.szs");
  for (const choices of [[model, old], [old, model], [{ ...old, ...model }]]) {
    for (const files of choices) await pickFiles(page, files);
    await expect(filesInUse(page)).toHaveText(["Modelmodel.obj×", "Tracktrack.szs×", "KMPthe track's own"]);
    await expect(page.locator("#kmp")).toBeVisible();
    await page.getByRole("button", { name: "Build into track.szs" }).click();
    expect((await download(page, "track.szs")).equals(expected)).toBe(true);
    await expect(page.locator("#course-name")).toHaveText("track.szs/course.kcl");
    await open(page, { "other.kcl": kcl() });
  }
});

test("a model in metres stays out of a track until it has a scale", async ({ page }) => {
  const files = { "model.obj": movedModel((x, y, z) => [x / 100, -z / 100, y / 100]), "track.szs": track() };
  await open(page, { "model.obj": files["model.obj"] });
  await build(page);
  await expect(page.locator("#build-warnings")).toContainText("set Scale to 100");
  await pickFiles(page, { "track.szs": files["track.szs"] });
  await expect(page.locator("#build-warnings .error")).toContainText("such as a Scale of 100");
  await expect(page.locator("#build-downloads button")).toHaveCount(0);

  await setNumber(page, "Scale", "100");
  await page.getByRole("radio", { name: "z", exact: true }).check();
  await expect(page.getByRole("button", { name: "Download track.szs" })).toBeEnabled();
  await pickFiles(page, { "other.szs": track() });
  await expect(page.getByRole("dialog")).toContainText("You have not downloaded the new track.szs");
  await answer(page, "Cancel");
  const expected = command("build model.obj --into track.szs --fix --scale 100 --up z", files, "track.szs");
  expect((await download(page, "track.szs")).equals(expected)).toBe(true);
});

test("a flag file, a KMP and a new export all join a model that is built", async ({ page }) => {
  await open(page, { "model.obj": square(4000, "grass") });
  await build(page);
  await expect(page.locator("#build-warnings")).toContainText("give a flag file");
  await pickFiles(page, { "types.flag": Buffer.from("grass = 0x0003\nsand = 0x0004") });
  await pickFiles(page, { "a.kmp": kmp() });
  await expect(page.locator("#kmp")).toBeVisible();
  await expect(surfaces(page)).toHaveText(["03 off road"]);
  expect(attributesOf("model.kcl", await download(page, "model.kcl"))).toEqual([3, 3]);

  await pickFiles(page, { "model.obj": square(4000, "sand") });
  await expect(surfaces(page)).toHaveText(["04 heavy off road"]);
  expect(attributesOf("model.kcl", await download(page, "model.kcl"))).toEqual([4, 4]);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(surfaces(page)).toHaveText(["03 off road"]);
});

test("a model's warnings stay after a build, and the controls that they name cure them", async ({ page }) => {
  const objects = "o fence_F000C\nusemtl road_F0000\nf 1 2 3\no Skybox\nusemtl Sky\nv 0 9000 0\nf 9 5 6\n";
  const files = { "model.obj": Buffer.concat([MODEL, Buffer.from(objects)]) };
  await open(page, files);
  await build(page);
  const warnings = page.locator("#build-warnings p");
  await expect(warnings).toContainText([/Skybox.*tick Leave out/, /Names disagree.*with Prefer/]);
  await expect(page.locator("#build-badge")).toHaveText("2");

  await page.getByRole("link", { name: "Leave out faces with no attribute" }).click();
  await page.keyboard.press("Space");
  await page.getByRole("radio", { name: "Group" }).check();
  await page.getByText("More options").click();
  await page.getByRole("combobox", { name: "Game" }).selectOption("deluxe");
  await setNumber(page, "Thickness", "45");
  await setNumber(page, "Sphere radius", "20");
  await setNumber(page, "Tolerance", "0.5");
  const options = "--skip-unflagged --prefer group --dialect deluxe --thickness 45 --radius 20 --tolerance 0.5";
  const expected = command(`build model.obj -o model.kcl --fix ${options}`, files, "model.kcl");
  expect((await download(page, "model.kcl")).equals(expected)).toBe(true);
  await expect(warnings).toHaveCount(0);
  await expect(page.locator("#build-names")).toContainText("Skybox / Skyleft out");
});

test("a fix mends an archive, which downloads with the KMP that is on screen, or says that it does not", async ({
  page,
}) => {
  await open(page, { "track.arc": archive({ "course.kcl": kclWithHoles(), "course.kmp": kmp() }) });
  const list = page.locator("#check-list");
  await expect(list).toContainText(/Hole error.*Bean corner/);
  const newKmp = kmp({ hasCheckpoints: true });
  await pickFiles(page, { "new.kmp": newKmp });
  await expect(page.locator("#kmp")).toContainText("Checkpoints");
  await build(page);
  await expect(page.locator("#build-changes")).toContainText("Replaced course.kmp with new.kmp");
  await expect(list).toContainText("No floor");
  await expect(list).not.toContainText(/Hole|Bean corner/);

  const packed = await download(page, "track.arc");
  expect(packed.includes(newKmp) && !packed.includes(kmp())).toBe(true);
  expect(packed.includes(await download(page, "course.kcl"))).toBe(true);
  const places = check(Source.open("track.arc", { "track.arc": packed })).places;
  expect(places.filter(({ kind }) => kind === "hole")).toEqual([]);
  expect(attributesOf("track.arc", packed)).toContain(SOFT_WALL);
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(list).toContainText("Hole error");

  await open(page, { "bare.arc": archive({ "course.kcl": kcl() }), "new.kmp": newKmp });
  await build(page);
  await expect(page.locator("#build-warnings")).toContainText("new.kmp is not in the download");
});

test("a second fix lists every change, and no fix is lost unasked", async ({ page }) => {
  await open(page, { "a.kcl": kcl() });
  await build(page);
  await setNumber(page, "Raise the course by", "300");
  const changes = page.locator("#build-changes li");
  await expect(changes).toContainText(["Rebuilt the octree", "Moved by 0,300,0", "Softened bean corners"]);

  const leaving = page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
  expect(await leaving).toBe(true);
  for (const leave of [
    () => page.getByRole("button", { name: "Demo" }).click(),
    () => pickFiles(page, { "b.obj": MODEL }),
  ]) {
    await leave();
    await expect(page.getByRole("dialog")).toContainText("You have not downloaded the new a.kcl");
    await answer(page, "Cancel");
  }
  const expected = command("fix a.kcl -o a.kcl --move 0,300,0", { "a.kcl": kcl() }, "a.kcl");
  expect((await download(page, "a.kcl")).equals(expected)).toBe(true);

  await setNumber(page, "Raise the course by", "400");
  await expect(changes).toContainText(["Moved by 0,400,0"]);
  await page.getByRole("button", { name: "Demo" }).click();
  await answer(page, "Discard");
  await expect(page.locator("#course-name")).toHaveText("demo.kcl");
  await expect(page.getByLabel("Raise the course by")).toHaveValue("");
});

test("a file that is opened during a fix joins it, or takes its place", async ({ page }) => {
  await showTab(page, "Build");
  const startFix = async (name: string) => {
    await open(page, { [name]: kcl() });
    await stallNext(page, "build");
    await page.getByRole("button", { name: "Apply fix" }).click();
    await expect(page.locator("#jobs")).toContainText(`Building ${name}`);
  };
  await startFix("a.kcl");
  await pickFiles(page, { "a.kmp": kmp() });
  expect(attributesOf("a.kcl", await download(page, "a.kcl"))).toContain(SOFT_WALL);
  await expect(page.locator("#kmp")).toBeVisible();

  await startFix("b.kcl");
  await open(page, { "large.obj": Buffer.concat([MODEL, Buffer.alloc(2 ** 21, "# padding\n")]) });
  await expect(page.locator(".job")).toHaveCount(0);
});

test("nothing can be downloaded while a field is wrong, and building shows that field", async ({ page }) => {
  await open(page, { "model.obj": MODEL });
  await page.getByText("More options").click();
  await setNumber(page, "Thickness", "-1");
  await page.getByText("More options").click();
  await page.getByRole("button", { name: "Build KCL" }).click();
  await expect(page.getByRole("spinbutton", { name: "Thickness" })).toBeFocused();
  await setNumber(page, "Thickness", "");
  await build(page);

  await setNumber(page, "Thickness", "-1");
  await page.getByRole("radiogroup", { name: "Bean corners" }).getByLabel("Keep").check();
  await expect(page.getByRole("button", { name: "Download model.kcl" })).toBeDisabled();
  await setNumber(page, "Thickness", "");
  expect((await download(page, "model.kcl")).equals(kcl())).toBe(true);
});

test("Undo during a build goes back only that step", async ({ page }) => {
  await open(page, { "model.obj": MODEL });
  await build(page);
  await stallNext(page, "build");
  await page.getByLabel("Drop slivers").check();
  await expect(page.locator("#jobs")).toContainText("Building model.obj");
  await page.getByRole("button", { name: "Undo" }).click();
  await expect(page.locator(".job")).toHaveCount(0);
  await expect(page.getByLabel("Drop slivers")).not.toBeChecked();
  await expect(page.getByRole("button", { name: "Download model.kcl" })).toBeEnabled();
});

test("a KCL that is exported again goes into its track as before", async ({ page }) => {
  await open(page, { "a.kcl": kcl(), "track.szs": track() });
  await build(page);
  await pickFiles(page, { "a.kcl": kcl(square(8000, "sand_F0004")) });
  await expect(surfaces(page)).toHaveText(["04 heavy off road"]);
  expect(attributesOf("track.szs", await download(page, "track.szs"))).toEqual([4, 4]);
});
