export default {
  test: {
    environment: "jsdom",
    include: ["src/**/*.{test,spec}.{ts,tsx}"],
    setupFiles: ["./setup.mjs"],
    // Upstream, this package is source in the same workspace, so it goes through Vite too.
    server: { deps: { inline: ["@tanstack/query-core"] } },
  },
};
