import { expect } from "@playwright/test";

import { Mesh, Source, check } from "kcol/full";
import { MODEL, archive, kcl, kclWithHoles, kmp } from "./courses";
import { download, open, pickFiles, picture, showTab, test } from "./page";

const SOFT_WALL = 0x800c;

test("choosing a place flies there, and the probe repeats its fault", async ({ page }) => {
  await open(page, { "a.kcl": kcl(), "a.kmp": kmp() });
  await showTab(page, "Check");
  await expect(page.locator("summary", { hasText: "No floor" })).toBeVisible();
  const before = await picture(page);
  const beans = page.locator("details", { hasText: "Bean corner" });
  await beans.locator("summary").click();
  await beans.locator(".place").first().click();
  expect(await picture(page)).not.toBe(before);

  await page.getByRole("button", { name: "Probe it" }).click();
  await expect(page.getByRole("radio", { name: "The game's" })).toBeChecked();
  await expect(page.locator("#probe-answer table")).toContainText("wall");
});

test("a fix mends an archive, which downloads whole or as its KCL", async ({ page }) => {
  await open(page, { "track.arc": archive({ "course.kcl": kclWithHoles(), "course.kmp": kmp() }) });
  const list = page.locator("#check-list");
  await expect(list).toContainText(/Hole error.*Bean corner/);
  await showTab(page, "Fix");
  await page.getByRole("button", { name: "Apply fix" }).click();
  await expect(page.locator("#fix-changes")).toContainText("Softened bean corners");
  await expect(list).toContainText("No floor");
  await expect(list).not.toContainText(/Hole|Bean corner/);

  const packed = await download(page, "track.arc");
  expect(packed.includes(kmp())).toBe(true);
  expect(packed.includes(await download(page, "course.kcl"))).toBe(true);
  const fixed = Source.open("track.arc", { "track.arc": packed });
  expect(check(fixed).places.filter(({ kind }) => kind === "hole")).toEqual([]);
  expect([...new Mesh(fixed).faces().attributes]).toContain(SOFT_WALL);

  await page.getByRole("button", { name: "Undo" }).click();
  await expect(list).toContainText("Hole error");
});

test("a model builds to the library's own bytes, which can still be downloaded after a KMP is added", async ({
  page,
}) => {
  await open(page, { "model.obj": MODEL });
  await showTab(page, "Fix");
  await page.getByRole("button", { name: "Build KCL" }).click();
  await expect(page.locator("#course-name")).toHaveText("model.kcl");
  await pickFiles(page, { "a.kmp": kmp() });
  await expect(page.locator("#kmp")).toBeVisible();
  expect((await download(page, "model.kcl")).equals(kcl())).toBe(true);
});

test("a place that is marked as intended stays quiet after a build, and its mark downloads", async ({ page }) => {
  await open(page, { "model.obj": MODEL });
  await showTab(page, "Check");
  const list = page.locator("#check-list");
  const beans = list.locator("details", { hasText: "Bean corner" });
  await beans.locator("summary").click();
  await beans.locator(".place").first().click();
  await page.getByRole("button", { name: "Mark as intended" }).click();
  await expect(page.locator("#check-others-label")).toContainText("marked as intended");
  expect((await download(page, "model.intended.csv", "marks")).toString()).toMatch(/^kind,x,y,z\nbean_corner,/);

  await showTab(page, "Fix");
  await page.getByRole("button", { name: "Build KCL" }).click();
  await expect(page.locator("#course-name")).toHaveText("model.kcl");
  await showTab(page, "Check");
  await expect(list).toContainText("Open rim");
  await expect(list).not.toContainText("Bean corner");
  await page.getByRole("button", { name: "Clear marks" }).click();
  await expect(list).toContainText("Bean corner");
});
