const FEWER_COLLECTIONS = [
  // The collector's helper threads gain nothing, since other tests keep the cores busy.
  "--single-threaded-gc",
  "--min-semi-space-size=64",
  "--max-semi-space-size=64",
  "--initial-old-space-size=512",
  // Otherwise the code of a request that has not come for a while is compiled again.
  "--no-flush-bytecode",
];

/** For a process that runs one test file after another. PGlite is so large that only its hottest parts repay optimising. */
export const LONG_LIVED = [...FEWER_COLLECTIONS, "--wasm-tiering-budget=20000000"];

/** V8 spends seconds on optimising code, which one command or server ends too soon to earn back. */
export const SHORT_LIVED = [
  ...FEWER_COLLECTIONS,
  "--wasm-tiering-budget=200000000",
  "--interrupt-budget=2000000",
];
