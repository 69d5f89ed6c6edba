import { defineConfig } from "@playwright/test";
import { findChromium } from "./server/launcher/browser.mjs";

const DATA_SPECS = "**/*.data.spec.ts";

const V8_FLAGS = [
  // A page closes too soon to earn back what V8 spends on optimising its code.
  "--no-turbofan --no-maglev",
  // Nobody minds a pause, and collecting rarely, in one go and on one thread is the least work.
  "--single-threaded --no-incremental-marking --min-semi-space-size=16 --initial-old-space-size=256",
  // Functions would be parsed again after a collection, and for the stack traces that Playwright takes.
  "--no-flush-bytecode --no-enable-lazy-source-positions",
];

export default defineConfig({
  testDir: "e2e",
  // Each worker runs a server, a ClickHouse and a browser, and spends much of its time waiting for them.
  workers: 3,
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  projects: [
    { name: "main", testIgnore: DATA_SPECS },
    { name: "data", testMatch: DATA_SPECS },
  ],
  use: {
    locale: "en-US",
    viewport: { width: 1440, height: 900 },
    actionTimeout: 30_000,
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: findChromium(),
      args: [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        // With no graphics card, emulating one costs more than drawing without.
        "--disable-gpu",
        "--disable-software-rasterizer",
        `--js-flags=${V8_FLAGS.join(" ")}`,
      ],
    },
  },
});
