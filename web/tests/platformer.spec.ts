import { type Page, expect, test } from "@playwright/test";

type Clocked = typeof globalThis & { runFrame(milliseconds: number): void };

/** The test runs each animation frame itself, so the game goes the same way on any machine. */
function takeOverFrames(): void {
  let now = 0;
  let waiting: FrameRequestCallback[] = [];
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  (globalThis as Clocked).runFrame = (milliseconds) => {
    const due = waiting;
    waiting = [];
    now += milliseconds;
    for (const callback of due) callback(now);
  };
}

/** Holds keys down for a multiple of 0.2 seconds. */
async function hold(page: Page, keys: string[], seconds: number): Promise<void> {
  for (const key of keys) await page.keyboard.down(key);
  await page.evaluate(
    (frames) => {
      for (let frame = 0; frame < frames; frame++) (globalThis as Clocked).runFrame(200);
    },
    Math.round(seconds / 0.2),
  );
  for (const key of keys) await page.keyboard.up(key);
}

test.use({ viewport: { width: 320, height: 200 } });

test("the platformer is played to its flag, and the sea puts the player back", async ({ page }) => {
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().includes("full_bg") && problems.push("it loads the whole engine"));
  await page.addInitScript(takeOverFrames);
  await page.goto("./platformer.html");
  const status = page.getByRole("status");
  await expect(async () => {
    await page.evaluate(() => (globalThis as Clocked).runFrame(0));
    expect(await status.textContent()).toBe("Coins: 0 of 7 · Falls: 0");
  }).toPass();

  await hold(page, ["ArrowUp"], 2.8);
  await expect(status, "up the stairs").toHaveText("Coins: 2 of 7 · Falls: 0");
  await hold(page, ["ArrowUp", "Space"], 2);
  await hold(page, ["ArrowUp"], 0.8);
  await expect(status, "over the stepping stones").toHaveText("Coins: 3 of 7 · Falls: 0");
  await hold(page, [], 2);
  await hold(page, ["KeyW"], 0.6);
  await hold(page, [], 3.6);
  await expect(status, "carried by the ferry").toHaveText("Coins: 4 of 7 · Falls: 0");
  await hold(page, ["KeyW"], 3);
  await expect(status).toHaveText("You reached the flag! Coins: 5 of 7 · Falls: 0");
  await hold(page, ["KeyD"], 2.2);
  await expect(status).toContainText("Falls: 1");
  expect(problems).toEqual([]);
});
