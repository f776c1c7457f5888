import devServer from "@hono/vite-dev-server";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import greenroom from "greenroom/vite";
import { defineConfig } from "vite";

export default defineConfig(({ mode }) => ({
  plugins: [
    react(),
    tailwindcss(),
    greenroom(),
    // Hono answers /api inside Vite's own process, so one command and one port serve the whole app.
    mode === "development" &&
      devServer({ entry: "server/demo.ts", exclude: [/^(?!\/api\/)/], injectClientScript: false }),
  ],
}));
