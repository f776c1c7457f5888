import devServer from "@hono/vite-dev-server";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig(({ command, mode }) => ({
  plugins: [
    react(),
    tailwindcss(),
    // Hono answers /api inside Vite's own process, so one command and one port serve the whole app.
    mode === "development" &&
      devServer({ entry: "server/demo.ts", exclude: [/^(?!\/api\/)/], injectClientScript: false }),
  ],
  // Lets the bundler drop the tests that sit in source files.
  define: command === "build" ? { "import.meta.test": "undefined" } : {},
}));
