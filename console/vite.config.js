import { fileURLToPath, URL } from "node:url";

import react from "@vitejs/plugin-react";

export default {
  base: "/console/",
  plugins: [react()],
  // The client is built from its source, with this package's copy of its one dependency.
  resolve: { alias: { turnstead: fileURLToPath(new URL("../sdk/typescript/src/index.ts", import.meta.url)) }, dedupe: ["@bufbuild/protobuf"] },
  // Vite empties its directory, so that is below the one whose placeholder Go's embed needs.
  build: { outDir: "dist/app", assetsInlineLimit: 0 },
  // `npx vite` serves the source, and passes its calls to `turnstead dev`, which refuses those of other origins.
  server: {
    proxy: { "^/(v1/|console/settings.json)": { target: "http://127.0.0.1:7777", ws: true, headers: { origin: "" } } },
  },
};
