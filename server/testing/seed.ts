// Random tests take their cases from the commit, so that each change tries new ones and a failure can be replayed.
import { spawnSync } from "node:child_process";

const WITHOUT_GIT = 1;

function chooseSeed(): number {
  const chosen = process.env.CORRAL_TEST_SEED;
  if (chosen) {
    if (!/^\d{1,9}$/.test(chosen)) throw new Error("CORRAL_TEST_SEED takes up to nine digits.");
    return Number(chosen);
  }
  const { status, stdout } = spawnSync("git", ["rev-parse", "HEAD"], { encoding: "utf8" });
  return status === 0 ? Number.parseInt(stdout.slice(0, 7), 16) : WITHOUT_GIT;
}

export const SEED = chooseSeed();
