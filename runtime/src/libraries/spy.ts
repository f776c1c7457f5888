export * from "@vitest/spy";
