import { expect } from "@playwright/test";

import { kcl, square } from "./courses";
import { open, picture, pixelsOf, showTab, test } from "./page";

test.beforeEach(async ({ page }) => {
  await showTab(page, "View");
  await open(page, { "a.kcl": kcl() });
});

test("the legend, each display option and each camera change the picture", async ({ page }) => {
  const plain = await picture(page);
  for (const label of ["06 boost panel", "Wireframe", "Trickable faces"]) {
    await page.getByLabel(label).click();
    expect(await picture(page), label).not.toBe(plain);
    await page.getByLabel(label).click();
  }
  expect(await picture(page)).toBe(plain);
  await page.getByRole("slider", { name: "Top" }).fill("0.5");
  expect(await picture(page)).not.toBe(plain);
  await page.getByRole("slider", { name: "Top" }).fill("1");

  // From below, the roads are seen only as back faces.
  await page.mouse.move(700, 500);
  await page.mouse.down();
  await page.mouse.move(700, 350);
  await page.mouse.up();
  const fromBelow = await picture(page);
  await page.keyboard.press("b");
  const withBacks = await picture(page);
  expect(new Set([plain, fromBelow, withBacks]).size).toBe(3);
  await page.keyboard.press("c");
  await expect(page.locator("#hints")).toContainText("fly");
  await page.keyboard.press("w");
  expect(await picture(page)).not.toBe(withBacks);
});

test("a click describes a face, and passes through what is hidden", async ({ page }) => {
  const card = page.locator("#face");
  await page.mouse.click(670, 450);
  await expect(card).toContainText(/Prism [23]/);
  for (const words of ["0x2086", "Boost panel", "Variant4", "Trickable", "0, 1, 0", "4000, 1000, 4000"]) {
    await expect(card).toContainText(words);
  }
  await page.mouse.click(710, 200);
  await expect(card).toContainText("TypeRoadVariant0, plain");
  await page.getByLabel("06 boost panel").uncheck();
  await page.mouse.click(670, 450);
  await expect(card).toBeHidden();

  await page.getByLabel("06 boost panel").check();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await expect(card).toBeVisible();
});

test("the probe shows contacts, the push and the leaf under either rule set", async ({ page }) => {
  const answer = page.locator("#probe-answer");
  await page.keyboard.press("4");
  await expect(answer).toContainText("contact");
  for (const [axis, value] of Object.entries({ x: "500", y: "1040", z: "-1000", Radius: "300" })) {
    await page.getByRole("spinbutton", { name: axis, exact: true }).fill(value);
  }
  await expect(answer.getByRole("row").last()).toHaveText(/road\s*face\s*260$/);
  await expect(answer).toContainText("Push0, 260, 0");
  await expect(answer).toContainText(/Leaf of side \d+It lists \d prism/);
  await expect(answer.locator(".chips .touched")).toHaveText(["0"]);

  await page.getByRole("radio", { name: "The game's" }).check();
  await expect(answer).toContainText("The game shrinks the radius to 250");
  await expect(answer).toContainText("Push0, 210, 0");
  await page.keyboard.press("Escape");
  await page.keyboard.down("PageUp");
  await expect(answer).toContainText("0 contacts");
});

test("the wheel moves by how far it turns, and keys work on any layout", async ({ page }) => {
  await open(page, { "grass.kcl": kcl(square(4000, "grass_F0003")) });
  const size = async () => (await pixelsOf(page, "green")).count;
  const press = async (key: string, code: string) => {
    for (const type of ["keydown", "keyup"]) await page.dispatchEvent("#canvas", type, { key, code });
  };
  const fitted = await size();
  // These keys are Cyrillic, German, German and French.
  await press("с", "KeyC");
  await expect(page.getByRole("radio", { name: "Fly" })).toBeChecked();
  for (let event = 0; event < 10; event++) await page.dispatchEvent("#canvas", "wheel", { deltaY: 2 });
  const afterWheel = await size();
  expect(afterWheel).toBeLessThan(fitted);
  expect(afterWheel).toBeGreaterThan(0.9 * fitted);
  await press("+", "BracketRight");
  const nearer = await size();
  expect(nearer).toBeGreaterThan(afterWheel);
  await press("-", "Slash");
  expect(await size()).toBeLessThan(nearer);
  await press("(", "Digit5");
  await expect(page.locator("#race-play")).toBeVisible();

  // P is on Cyrillic, Dvorak and Bépo keyboards.
  const pauses = [
    ["з", "KeyP", "Pause"],
    ["p", "KeyR", "Run"],
    ["p", "KeyE", "Pause"],
  ] as const;
  for (const [key, code, label] of pauses) {
    await press(key, code);
    await expect(page.locator("#race-play-label")).toHaveText(label);
  }
});
