import { spawnSync } from "node:child_process";
import { root } from "./paths.mjs";

/**
 * Runs a program in the package's root, and says whether it succeeded.
 * Its output goes to stderr, because stdout belongs to the command that is being prepared for.
 * @param {string} program
 * @param {string[]} args
 * @param {Record<string, string>} env
 * @returns {boolean}
 */
export function attempt(program, args, env = {}) {
  const { status } = spawnSync(program, args, {
    cwd: root,
    env: { ...process.env, ...env },
    stdio: ["ignore", 2, 2],
  });
  return status === 0;
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
