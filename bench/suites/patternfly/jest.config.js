const swc = { jsc: { target: "es2022", transform: { react: { runtime: "automatic" } } } };

module.exports = {
  testEnvironment: "jsdom",
  roots: ["<rootDir>/src"],
  testMatch: ["**/*.test.{ts,tsx}"],
  setupFilesAfterEnv: ["<rootDir>/setup.js"],
  clearMocks: true,
  transform: { "\\.[jt]sx?$": ["@swc/jest", swc] },
  moduleNameMapper: {
    "\\.(css|svg|png|jpg)$": "<rootDir>/asset.js",
    // The sources reach for a sibling package of their monorepo, and for builds that Jest cannot require.
    "/react-styles/dist/js$": "@patternfly/react-styles",
    "^(@patternfly/[^/]+)/dist/esm/(.*)$": "$1/dist/js/$2",
  },
};
