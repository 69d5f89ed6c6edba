import { defineConfig } from "@playwright/test";
import { findChromium } from "./server/launcher/browser.mjs";

const DATA_SPECS = "**/*.data.spec.ts";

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
        // A page closes too soon to earn back what V8 spends on optimising its code.
        "--js-flags=--no-turbofan --no-maglev --single-threaded-gc",
      ],
    },
  },
});
