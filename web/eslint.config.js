import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["dist", "kcol/dist", "kcol/wasm", "test-results"]),
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // tsc checks this, and knows the globals.
      "no-undef": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names from files must stay text. Use `element` in src/ui/dom.ts.",
        })),
      ],
    },
  },
  {
    files: ["kcol/src/**"],
    // The two WebAssembly modules each declare the same classes. `Resource` keeps their instances apart.
    rules: { "@typescript-eslint/no-unsafe-class-instance-assignment": "off" },
  },
);
