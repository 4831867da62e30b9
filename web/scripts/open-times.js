// Prints how long the built site takes to put each file on screen, from a fresh page with the demo's race running.

import { basename } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "@playwright/test";
import { preview } from "vite";

import { launchOptions } from "./chromium.js";

const RUNS = 5;

/**
 * Runs in the page. It resolves to the milliseconds from the next choice of a file until that course has been drawn.
 * @returns {Promise<number>}
 */
function timeNextOpening() {
  const context = document.querySelector("canvas")?.getContext("webgl2");
  let start = NaN;
  addEventListener("change", () => (start = performance.now()), { capture: true });
  return new Promise((resolve) => {
    const finish = () => {
      // Reading a pixel waits for the drawing to end.
      context?.readPixels(0, 0, 1, 1, context.RGBA, context.UNSIGNED_BYTE, new Uint8Array(4));
      resolve(performance.now() - start);
    };
    new MutationObserver(() => requestAnimationFrame(finish)).observe(document.head, {
      childList: true,
      subtree: true,
    });
  });
}

const server = await preview({ root: fileURLToPath(new URL("..", import.meta.url)) });
const browser = await chromium.launch(launchOptions);
try {
  for (const file of process.argv.slice(2)) {
    const times = [];
    let size = "";
    for (let run = 0; run < RUNS; run++) {
      const page = await browser.newPage({ viewport: { width: 1366, height: 660 } });
      await page.goto(server.resolvedUrls?.local[0] ?? "");
      await page.locator("#race-stats").waitFor();
      await page.locator("#check-badge").waitFor();
      const picker = page.locator("#file-picker");
      const [time] = await Promise.all([page.evaluate(timeNextOpening), picker.setInputFiles(file)]);
      times.push(Math.round(time));
      size = await page.locator("#course-size").innerText();
      await page.close();
    }
    console.log(`${basename(file)} (${size}): ${times.sort((a, b) => a - b).join(", ")} ms`);
  }
} finally {
  await browser.close();
  await server.close();
}
