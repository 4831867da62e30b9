import { defineConfig } from "vite";

export default defineConfig({
  // Relative addresses let the site work from any sub-path.
  base: "./",
  worker: { format: "es" },
  // three.js alone is over the default limit.
  build: { chunkSizeWarningLimit: 1000 },
  server: { fs: { allow: [".", "../data/demo.kcl"] } },
});
