import { defineConfig } from "vite";
import solid from "vite-plugin-solid";

// The plugin would ask for a jsdom of the project's own, and sessions need none.
export default defineConfig({ plugins: [solid()], test: { environment: "node" } });
