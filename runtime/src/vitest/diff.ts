import type { DiffOptions } from "@vitest/utils/diff";

/** A difference shows a few lines around each change. The library's own limit would hide changes that lie past it. */
export const DIFF_OPTIONS: DiffOptions = { expand: false, contextLines: 5 };
