import { type Page, expect } from "@playwright/test";

import { kcl, square } from "./courses";
import { open, pixelsOf, showTab, test } from "./page";

const figure = async (page: Page, name: string) => {
  const text = await page.locator(`#race-facts dt:text-is("${name}") + dd`).textContent();
  return Number(text?.replaceAll(",", ""));
};

/** Resolves once a figure is over `least`. It sees every value that is shown, where polling could miss one. */
const figurePasses = (page: Page, name: string, least: number) =>
  page.locator("#race-facts").evaluate(
    (list, { name, least }) =>
      new Promise<void>((resolve) => {
        new MutationObserver(() => {
          const term = [...list.children].find(({ textContent }) => textContent === name);
          if (Number(term?.nextElementSibling?.textContent.replaceAll(",", "")) > least) resolve();
        }).observe(list, { childList: true });
      }),
    { name, least },
  );

test("it opens with the race running", async ({ page }) => {
  await page.emulateMedia({ reducedMotion: "no-preference" });
  await page.reload();
  await figurePasses(page, "Frame", 20);
  await page.keyboard.press("p");
  await expect(page.locator("#race-time")).toHaveText(/\d (µs|ms)$/);
  expect(await figure(page, "Fell through")).toBe(0);
});

test("a kart waits for the keyboard, and then answers it", async ({ page }) => {
  // The race is still paused, so the kart is taken over at rest, however slow the machine is.
  await expect(page.locator("#race-note")).toContainText("follow the course's route");
  await page.getByLabel("Karts", { exact: true }).fill("1");
  await page.getByRole("button", { name: "Drive a kart" }).click();
  await figurePasses(page, "Frame", 40);
  await expect.poll(() => figure(page, "Your speed")).toBeLessThan(10);

  // The click leaves the focus on the button.
  await page.getByRole("button", { name: "Restart" }).click();
  await Promise.all([figurePasses(page, "Your speed", 20), page.keyboard.down("ArrowUp")]);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Drive a kart" })).toBeVisible();
});

test("the race runs on any course, with as many karts as it holds", async ({ page }) => {
  await open(page, { "a.kcl": kcl() });
  await showTab(page, "Race");
  await expect(page.locator("#race-note")).toContainText("they wander");
  const karts = page.getByLabel("Karts", { exact: true });
  await karts.fill("9999");
  await karts.press("Enter");
  await expect(page.locator("#race-note")).toContainText("room for no more");
  await karts.fill("100");
  await karts.press("Enter");
  await page.getByRole("button", { name: "Run" }).click();
  await figurePasses(page, "Contacts a frame", 100);
});

test("the race does not hide a small course", async ({ page }) => {
  await open(page, { "small.kcl": kcl(square(900, "grass_F0003")) });
  await expect(page.locator("#race-panel")).toBeHidden();
  const bare = await pixelsOf(page, "green");
  await showTab(page, "Race");
  await expect(page.locator("#race-note")).toContainText("they wander");
  expect((await pixelsOf(page, "green")).count).toBeGreaterThan(bare.count / 3);
});

test("in a narrow window, the panel does not hide the kart", async ({ page }) => {
  await page.setViewportSize({ width: 800, height: 640 });
  await page.getByLabel("Karts", { exact: true }).fill("1");
  await open(page, { "plain.kcl": kcl(square(200_000, "road_F0000")) });
  await showTab(page, "Race");
  await expect(page.locator("#race-note")).toContainText("they wander");
  await Promise.all([figurePasses(page, "Frame", 0), page.getByRole("button", { name: "Drive a kart" }).click()]);
  await page.keyboard.press("p");
  // The first kart is orange, and all else nearby is grey.
  const kart = await pixelsOf(page, "red");
  expect(kart.count).toBeGreaterThan(500);
  expect(kart.lowest).toBeLessThan((await page.locator("#panel").boundingBox())?.y ?? 0);
});
