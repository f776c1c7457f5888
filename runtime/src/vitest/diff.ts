import type { DiffOptions } from "@vitest/utils/diff";

/** A difference shows a few lines around each change, however large the values are. */
export const DIFF_OPTIONS: DiffOptions = { expand: false, contextLines: 5, truncateThreshold: 400 };
