// How a build names a mock that it imports. The real module may be in the same build, under its own name.

export const MOCK = "greenroom-mock:";
