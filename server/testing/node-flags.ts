/**
 * V8 spends seconds on optimising code, which a test ends too soon to earn back.
 * Its helper threads gain nothing either, since other tests keep the cores busy.
 */
export const SHORT_LIVED = [
  "--wasm-tiering-budget=200000000",
  "--interrupt-budget=2000000",
  "--single-threaded-gc",
  "--min-semi-space-size=16",
];
