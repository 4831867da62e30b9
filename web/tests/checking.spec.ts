import { expect } from "@playwright/test";

import { MODEL, kcl, kmp } from "./courses";
import { answer, build, download, filesInUse, open, pickFiles, picture, showTab, test } from "./page";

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

test("checkpoints are drawn, and a fault in them is found", async ({ page }) => {
  await showTab(page, "Check");
  await open(page, { "a.kcl": kcl(), "a.kmp": kmp({ hasCheckpoints: true }) });
  await expect(page.locator("#kmp-rows")).toContainText("Checkpoints3Key checkpoints2");
  const twisted = page.locator("details", { hasText: "Twisted checkpoint" });
  await twisted.locator("summary").click();
  const pictures = [await picture(page)];
  for (const name of [/^Checkpoints/, /^Key checkpoints/]) {
    await page.getByRole("checkbox", { name }).uncheck();
    pictures.push(await picture(page));
  }
  expect(new Set(pictures).size).toBe(3);
  await twisted.locator(".place").first().click();
  await expect(twisted).toContainText("KMP editor");
  await expect(twisted.getByRole("button", { name: "Nearest floor" })).toBeVisible();
});

test("a place that is marked as intended stays quiet after a build, and no mark is lost unasked", async ({ page }) => {
  await open(page, { "model.obj": MODEL });
  await showTab(page, "Check");
  const list = page.locator("#check-list");
  const beans = list.locator("details", { hasText: "Bean corner" });
  await beans.locator("summary").click();
  await beans.locator(".place").first().click();
  await expect(beans).toContainText("Use the Build tab with Bean corners at Soften");
  await page.getByRole("button", { name: "Mark as intended" }).click();
  await expect(page.locator("#check-others-label")).toContainText("marked as intended");

  await showTab(page, "Build");
  await page.getByRole("radiogroup", { name: "Bean corners" }).getByLabel("Keep").check();
  await build(page);
  await showTab(page, "Check");
  await expect(list).toContainText("Open rim");
  await expect(list).not.toContainText("Bean corner");

  const remove = page.getByRole("button", { name: "Remove model.intended.csv" });
  await remove.click();
  await expect(page.getByRole("dialog")).toContainText("You have not downloaded your marks");
  await answer(page, "Cancel");
  const marks = await download(page, "model.intended.csv", "marks");
  expect(marks.toString()).toMatch(/^kind,x,y,z\nbean_corner,/);
  await remove.click();
  await expect(list).toContainText("Bean corner");
  await pickFiles(page, { "model.intended.csv": marks });
  await expect(page.locator("#check-others-label")).toContainText("marked as intended");
  await pickFiles(page, { "bad.csv": Buffer.from("no") });
  await expect(page.getByRole("alert")).toContainText("bad.csv: line 1");
  await expect(remove).toBeVisible();
  await expect(list).toContainText("Open rim");
});

test("marks are read in any encoding that the command reads, and keep their bytes when one is added", async ({
  page,
}) => {
  const text = "bean_corner;2000;1000;0;Brücke";
  const utf16 = (text: string) => Buffer.from(text, "utf16le");
  const encodings = {
    "latin.csv": (text: string) => Buffer.from(text, "latin1"),
    "little.csv": (text: string) => utf16(`\uFEFF${text}`),
    "big.csv": (text: string) => utf16(`\uFEFF${text}`).swap16(),
  };
  const list = page.locator("#check-list");
  for (const [name, encode] of Object.entries(encodings)) {
    await open(page, { [`${name}.obj`]: MODEL, [name]: encode(text) });
    await showTab(page, "Check");
    await expect(list).toContainText("Open rim");
    await expect(list).not.toContainText("Bean corner");
    await page.keyboard.press("n");
    await page.getByRole("button", { name: "Mark as intended" }).click();
    const marks = await download(page, name, "marks");
    const start = encode(`${text}\nopen_rim,`);
    expect(marks.subarray(0, start.length)).toEqual(start);
    await expect(page.locator("#check-summary")).toContainText("Nothing is wrong");
  }
});

test("marks that are opened first wait for their course, and a check with no KMP says so", async ({ page }) => {
  await pickFiles(page, { "marks.csv": Buffer.from("bean_corner,2000,1000,0") });
  await open(page, { "model.obj": MODEL });
  await expect(filesInUse(page)).toHaveText(["Modelmodel.obj", "Marksmarks.csv×"]);
  const summary = page.locator("#check-summary");
  await expect(summary).toContainText("With no KMP");
  await pickFiles(page, { "a.kmp": kmp() });
  await expect(summary).toContainText(/Choose one to fly there\.$/);
});

test("findings name the model's objects after a build that drops triangles", async ({ page }) => {
  const dropped = "usemtl line_F0003\nf 1 1 1\nf 1 1 1\n";
  await open(page, { "model.obj": Buffer.from(MODEL.toString().replace("usemtl road", `${dropped}usemtl road`)) });
  await page.getByRole("radiogroup", { name: "Bean corners" }).getByLabel("Keep").check();
  await build(page);
  await expect(page.locator("#course-size")).toContainText("6 prisms");
  const beans = page.locator("#check-list details", { hasText: "Bean corner" });
  await expect(beans.locator(".place .name")).toHaveText(["wall_F000C"]);
});
