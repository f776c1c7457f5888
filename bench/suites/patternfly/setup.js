require("@testing-library/jest-dom");

// jsdom has neither of these, and React's server renderer needs them.
const util = require("node:util");
globalThis.TextEncoder = util.TextEncoder;
globalThis.TextDecoder = util.TextDecoder;
