/** V8 spends seconds on optimising PGlite's WebAssembly, which a test ends too soon to earn back. */
export const SHORT_LIVED = "--wasm-tiering-budget=200000000";
