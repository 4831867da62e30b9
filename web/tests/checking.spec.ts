import { expect } from "@playwright/test";

import { MODEL, kcl, kmp } from "./courses";
import { answer, build, download, open, pickFiles, picture, showTab, test } from "./page";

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
  await pickFiles(page, { "bad.csv": Buffer.from("no") });
  await expect(page.locator("#check-summary")).toContainText("bad.csv: line 1");
  await pickFiles(page, { "model.intended.csv": marks });
  await expect(page.locator("#check-others-label")).toContainText("marked as intended");
});
