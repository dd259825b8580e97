import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const nodeGlobals = ["console", "process", "fetch", "AbortController", "TextDecoder", "Request"];

export default defineConfig(
  { ignores: ["dist", "src/gen"] },
  js.configs.recommended,
  {
    files: ["src/**/*.ts"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  { files: ["test/**/*.ts"], extends: [typescript.configs.recommended] },
  { files: ["test/**"], languageOptions: { globals: Object.fromEntries(nodeGlobals.map((name) => [name, "readonly"])) } },
);
