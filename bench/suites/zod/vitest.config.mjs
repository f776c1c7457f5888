export default {
  // The tests import "zod", which tsconfig.json maps to the sources.
  resolve: { tsconfigPaths: true },
  test: { include: ["src/**/*.test.ts"] },
};
