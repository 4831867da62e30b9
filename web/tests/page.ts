import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

import { type Locator, type Page, test as base, expect } from "@playwright/test";

import { init } from "kcol/full";

/** Each test starts on the demo, and fails if the page logs an error or asks for anything but its own files. */
export const test = base.extend({
  page: async ({ page, baseURL }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("request", (request) => {
      const url = request.url();
      const isOwn = request.method() === "GET" && (url.startsWith(String(baseURL)) || url.startsWith("blob:"));
      if (!isOwn || url.includes("?")) problems.push(`a request for ${url}`);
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

/** Builds or fixes the course, and waits for the result. */
export async function build(page: Page): Promise<void> {
  await showTab(page, "Build");
  await page.locator("#build-start").click();
  await expect(page.locator("#build-downloads button").first()).toBeEnabled();
}

export const filesInUse = (page: Page): Locator => page.locator("#files li");

export const surfaces = (page: Page): Locator => page.locator("#legend-rows .name");

export const answer = (page: Page, name: string): Promise<void> =>
  page.getByRole("dialog").getByRole("button", { name }).click();

/** Makes the engine's next `call` last for ever, so that a test can act while it runs on a machine of any speed. */
export function stallNext(page: Page, call: "start" | "build" | "check"): Promise<void> {
  return page.evaluate((call) => {
    const post = Object.getOwnPropertyDescriptor(Worker.prototype, "postMessage") ?? {};
    Worker.prototype.postMessage = function (message: { path?: string[] }) {
      if (message.path?.[0] === call) Object.defineProperty(Worker.prototype, "postMessage", post);
      else Reflect.apply(post.value as () => void, this, [message]);
    };
  }, call);
}

export async function download(page: Page, name: string, label = name): Promise<Buffer> {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: `Download ${label}` }).click(),
  ]);
  expect(file.suggestedFilename()).toBe(name);
  return readFileSync(await file.path());
}

/** A picture of the course alone, without the cards over it. */
async function screenshot(page: Page): Promise<Buffer> {
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
  return page.screenshot({ style: "body > :not(canvas) { opacity: 0 }" });
}

export const picture = async (page: Page): Promise<string> =>
  createHash("sha256")
    .update(await screenshot(page))
    .digest("hex");

/** How many pixels of the course's picture are plainly red, or green, and the row of the lowest. */
export async function pixelsOf(page: Page, color: "red" | "green"): Promise<{ count: number; lowest: number }> {
  const png = (await screenshot(page)).toString("base64");
  return page.evaluate(
    async ({ png, channel }) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context?.drawImage(image, 0, 0);
      const bytes = context?.getImageData(0, 0, image.width, image.height).data ?? [];
      const found = { count: 0, lowest: 0 };
      for (let at = 0; at < bytes.length; at += 4) {
        const others = Math.max(bytes[at + 1 - channel] ?? 0, bytes[at + 2] ?? 0);
        if ((bytes[at + channel] ?? 0) < others + 25) continue;
        found.count += 1;
        found.lowest = Math.floor(at / 4 / image.width);
      }
      return found;
    },
    { png, channel: color === "red" ? 0 : 1 },
  );
}
