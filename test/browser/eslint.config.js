import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

// A test has functions that run in Node, and others that run in the page.
export default defineConfig(js.configs.recommended, {
  files: ["**/*.{js,jsx}"],
  languageOptions: { globals: { ...globals.node, ...globals.browser }, parserOptions: { ecmaFeatures: { jsx: true } } },
});
