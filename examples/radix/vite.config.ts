import devServer from "@hono/vite-dev-server";
import { defineConfig } from "vite";

export default defineConfig(({ mode }) => ({
  plugins: [mode === "development" && devServer({ entry: "server.ts", exclude: [/^(?!\/api\/)/] })],
}));
