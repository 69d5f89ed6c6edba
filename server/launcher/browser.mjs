import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { attempt, fail } from "./run.mjs";

const BROWSERS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/**
 * @param {string} name
 * @returns {string | undefined}
 */
function findOnPath(name) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/**
 * Ubuntu's `chromium-browser` is a stub that only works with a snap, so each one is tried.
 * @returns {string | undefined}
 */
export function findChromium() {
  return BROWSERS.map(findOnPath).find(
    (path) => path && spawnSync(path, ["--version"]).status === 0,
  );
}

/** @returns {boolean} */
function hasChineseFont() {
  return process.platform !== "linux" || spawnSync("fc-list", [":lang=zh"]).stdout?.length > 0;
}

/**
 * Only where that needs no password.
 * @param {string[]} packages
 * @returns {void}
 */
function installDebianPackages(packages) {
  const isRoot = process.getuid?.() === 0;
  if (!findOnPath("apt-get") || (!isRoot && spawnSync("sudo", ["-n", "true"]).status !== 0)) {
    return;
  }
  console.error(`Installing ${packages.join(" and ")}…`);
  const aptGet = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"];
  for (const args of [["update"], ["install", "-y", "--no-install-recommends", ...packages]]) {
    attempt(isRoot ? "env" : "sudo", [...aptGet, ...args]);
  }
}

/** @returns {void} */
export function installBrowser() {
  const missing = [
    ...(findChromium() ? [] : ["chromium"]),
    ...(hasChineseFont() ? [] : ["fontconfig", "fonts-noto-cjk"]),
  ];
  if (missing.length > 0) {
    installDebianPackages(missing);
  }
  const download = ["node_modules/@playwright/test/cli.js", "install", "chromium"];
  if (!findChromium() && !attempt(process.execPath, download)) {
    fail("The browser tests need Chromium or Chrome on PATH, and none could be installed.");
  }
}
