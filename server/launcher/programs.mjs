import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root } from "./paths.mjs";
import { attempt } from "./run.mjs";

/**
 * @typedef {object} Program
 * @property {string} binary
 * @property {string} [debian] The Debian package that has it.
 * @property {string} [conda] The conda-forge package, for where Debian's cannot be had.
 * @property {() => string[]} [folders] Where else to look, besides PATH.
 */

/**
 * @param {string} name
 * @param {string[]} otherFolders
 * @returns {string | undefined}
 */
export function findOnPath(name, otherFolders = []) {
  const folders = [...otherFolders, ...(process.env.PATH ?? "").split(delimiter)];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/**
 * Only where that needs no password.
 * @param {string[]} packages
 * @returns {void}
 */
export function installDebianPackages(packages) {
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

/**
 * The program's path. If it is missing, it is installed first.
 * @param {Program} program
 * @returns {string}
 */
export function requireProgram({ binary, debian, conda, folders = () => [] }) {
  const prefix = join(root, "node_modules/.cache/programs", binary);
  const find = () => findOnPath(binary, [...folders(), join(prefix, "bin")]);
  if (!find() && debian) {
    installDebianPackages([debian]);
  }
  if (!find() && conda && findOnPath("micromamba")) {
    console.error(`Installing ${conda}…`);
    attempt("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", conda]);
  }
  const path = find();
  if (!path) {
    const remedies = [
      debian && `run "sudo apt-get install ${debian}"`,
      conda && `put micromamba on PATH, so that conda-forge's ${conda} can be installed`,
      `put ${binary} on PATH`,
    ];
    throw new Error(`The tests need ${binary}. Either ${remedies.filter(Boolean).join(", or ")}.`);
  }
  return path;
}
