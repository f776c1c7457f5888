import "@testing-library/jest-dom/vitest";
import { cleanup } from "@testing-library/react";
import { afterEach } from "vitest";

// Testing Library does this by itself only where `afterEach` is a global.
afterEach(() => {
  cleanup();
});
