import path from "node:path";
import vue from "@vitejs/plugin-vue";

const sources = path.join(import.meta.dirname, "src");

export default {
  plugins: [vue()],
  resolve: {
    alias: { "@components": path.join(sources, "components"), "@utils": path.join(sources, "utils") },
  },
  test: { environment: "jsdom", include: ["src/**/*.spec.{ts,js}"] },
};
