import { defineConfig } from "@playwright/test";

import { launchOptions } from "./scripts/chromium.js";

const PORT = 4317;
/** The site is served from a sub-path, so every test also shows that it needs no particular address. */
const BASE = "/any/sub/path/";

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // No test is timed. These only end one that hangs, and allow for a busy machine that draws in software.
  timeout: 600_000,
  expect: { timeout: 120_000 },
  use: {
    baseURL: `http://127.0.0.1:${PORT}${BASE}`,
    actionTimeout: 120_000,
    viewport: { width: 1280, height: 640 },
    // The race then starts paused, so that nothing is drawn until a test changes something.
    contextOptions: { reducedMotion: "reduce" },
    launchOptions,
  },
  webServer: {
    command: `vite preview --host 127.0.0.1 --port ${PORT} --strictPort --base ${BASE}`,
    port: PORT,
    timeout: 120_000,
  },
});
