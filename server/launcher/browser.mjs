import { spawnSync } from "node:child_process";
import { findOnPath, installDebianPackages } from "./programs.mjs";
import { attempt, fail } from "./run.mjs";

/** The shell has no windows or toolbars to draw, and so takes far less time. */
const BROWSERS = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
];

/**
 * Ubuntu's `chromium-browser` is a stub that only works with a snap, so each one is tried.
 * @returns {string | undefined}
 */
export function findChromium() {
  return BROWSERS.map((name) => findOnPath(name)).find(
    (path) => path && spawnSync(path, ["--version"]).status === 0,
  );
}

/** @returns {boolean} */
function hasChineseFont() {
  return process.platform !== "linux" || spawnSync("fc-list", [":lang=zh"]).stdout?.length > 0;
}

/**
 * Needs nothing from npm.
 * @returns {void}
 */
export function installFromDebian() {
  const missing = [
    ...(findChromium() ? [] : ["chromium-headless-shell"]),
    ...(hasChineseFont() ? [] : ["fontconfig", "fonts-noto-cjk"]),
  ];
  if (missing.length > 0) {
    installDebianPackages(missing);
  }
}

/** @returns {void} */
export function installBrowser() {
  installFromDebian();
  const download = ["node_modules/@playwright/test/cli.js", "install", "chromium"];
  if (!findChromium() && !attempt(process.execPath, download)) {
    fail("The browser tests need Chromium or Chrome on PATH, and none could be installed.");
  }
}
