import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let the site work from any sub-path.
  base: "./",
  worker: { format: "es" },
  build: {
    // three.js alone is over the default limit.
    chunkSizeWarningLimit: 1000,
    // The bundle drops the notices that its packages ask it to carry.
    license: { fileName: "LICENSE-JAVASCRIPT.md" },
    rolldownOptions: { input: ["index.html", "platformer.html"] },
  },
  server: { fs: { allow: [".", "../data/demo.kcl"] } },
});
