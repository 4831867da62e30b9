import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

import { type Page, test as base, expect } from "@playwright/test";

import { init } from "kcol/full";

/** Each test starts on the demo, and fails if the page logs an error or asks for anything but its own files. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => {
      const isOwn =
        request.method() === "GET" && request.url().startsWith(String(baseURL)) && !request.url().includes("?");
      if (!isOwn) problems.push(`a request for ${request.url()}`);
    });
    await init();
    await page.goto("./");
    await expect(page.getByRole("heading", { name: "demo.kcl" })).toBeVisible();
    await use(page);
    expect(problems).toEqual([]);
  },
});

export async function pickFiles(page: Page, files: Record<string, Buffer>): Promise<void> {
  const chosen = Object.entries(files).map(([name, buffer]) => ({ name, buffer, mimeType: "" }));
  await page.locator("#file-picker").setInputFiles(chosen);
}

/** Picks the files, of which the first is the course, and waits until it is on screen. */
export async function open(page: Page, files: Record<string, Buffer>): Promise<void> {
  await pickFiles(page, files);
  await expect(page.locator("#course-name")).toContainText(Object.keys(files)[0] ?? "");
}

export const showTab = (page: Page, name: string): Promise<void> => page.getByRole("tab", { name }).click();

export async function download(page: Page, name: string, label = name): Promise<Buffer> {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: `Download ${label}` }).click(),
  ]);
  expect(file.suggestedFilename()).toBe(name);
  return readFileSync(await file.path());
}

/** A hash of a picture of the course alone, without the cards over it. */
export async function picture(page: Page): Promise<string> {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  const png = await page.screenshot({ style: "body > :not(canvas) { opacity: 0 }" });
  return createHash("sha256").update(png).digest("hex");
}
