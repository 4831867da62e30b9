import { readFileSync } from "node:fs";

import { type Page, expect } from "@playwright/test";

import { command } from "./command";
import { kcl } from "./courses";
import { open, showTab, test } from "./page";

const field = (page: Page, name: string) => page.getByRole("spinbutton", { name, exact: true });

const valuesOf = async (page: Page, ...names: string[]) =>
  (await Promise.all(names.map((name) => field(page, name).inputValue()))).join();

const previousOf = (page: Page) => valuesOf(page, "Previous x", "Previous y", "Previous z");

/** Gives the probe's fields to `kcol query`, and expects the same contacts and the same push, to the last digit. */
async function expectSameAsCommand(page: Page, course: Buffer, options: string): Promise<void> {
  const sphere = await valuesOf(page, "x", "y", "z", "Radius");
  const rowsOf = (more: string) => {
    const printed = command(
      `query a.kcl --sphere ${sphere} ${options} --format csv ${more}`.trim().replace(/ +/g, " "),
      { "a.kcl": course },
    );
    return printed
      .toString()
      .trim()
      .split("\n")
      .slice(1)
      .map((row) => row.split(","));
  };
  const contacts = rowsOf("").map(
    ([, prism, depth, , , , , feature]) => new RegExp(`^${prism}\\D.*${feature}${Number(depth)}$`),
  );
  expect(contacts.length).toBeGreaterThan(0);
  await expect(page.locator("#probe-answer tr:has(td)")).toHaveText(contacts);
  const push = rowsOf("--response")[0]?.slice(1, 4) ?? [];
  await expect(page.locator("#probe-answer .push dd")).toHaveText(push.map(Number).join(", "));
}

test("a probe that is placed by a click gives the numbers of `kcol query`, under every rule", async ({ page }) => {
  const demo = readFileSync(new URL("../../data/demo.kcl", import.meta.url));
  await showTab(page, "Probe");
  await expect(page.locator("#probe-answer")).toContainText("contact");
  const start = await valuesOf(page, "x", "y", "z");
  await page.mouse.click(760, 400);
  await expect.poll(() => valuesOf(page, "x", "y", "z")).not.toBe(start);
  for (const [rules, game] of Object.entries({ Default: "", "The game's": "--game" })) {
    await page.getByRole("radio", { name: rules }).check();
    await page.getByRole("radio", { name: "Moving" }).check();
    await expectSameAsCommand(page, demo, `${game} --from ${await previousOf(page)}`);
    await page.getByRole("radio", { name: "Overlap" }).check();
    await expectSameAsCommand(page, demo, `${game} --overlap`);
    await page.getByRole("radio", { name: "Still" }).check();
    await expectSameAsCommand(page, demo, game);
  }
});

test("the previous centre can be read and set, and typing the centre leaves it alone", async ({ page }) => {
  await open(page, { "a.kcl": kcl() });
  await showTab(page, "Probe");
  await expect(page.locator("#probe-answer")).toContainText("contact");
  await page.getByRole("radio", { name: "Moving" }).check();
  const previous = await previousOf(page);
  for (const [axis, value] of Object.entries({ x: "500", y: "990", z: "-1000" })) {
    await field(page, axis).clear();
    await field(page, axis).pressSequentially(value);
  }
  expect(await previousOf(page)).toBe(previous);
  await expectSameAsCommand(page, kcl(), `--from ${previous}`);

  // From behind, the moving rule ignores the road.
  await field(page, "Previous y").fill("900");
  await expect(page.locator("#probe-answer")).toContainText("0 contacts");
  await field(page, "Previous y").clear();
  await expect(page.locator("#probe-answer")).toHaveText("Give a number in each field.");
});

test("the arrow keys move the probe after a click on a tab or a switch, and work the tabs after Tab", async ({
  page,
}) => {
  const tab = page.getByRole("tab", { name: "Probe" });
  const overlap = page.getByRole("radio", { name: "Overlap" });
  await tab.click();
  await expect(page.locator("#probe-answer")).toContainText("contact");
  for (const control of [tab, overlap, page.getByLabel("Draw the octree's leaf")]) {
    await control.click();
    const before = await valuesOf(page, "x", "y", "z");
    await page.keyboard.press("ArrowRight");
    await expect.poll(() => valuesOf(page, "x", "y", "z")).not.toBe(before);
  }
  await expect(overlap).toBeChecked();

  await tab.click();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("ArrowRight");
  await expect(page.getByRole("tab", { name: "Race" })).toHaveAttribute("aria-selected", "true");
});
