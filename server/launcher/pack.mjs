// npm's `prepare`, which is the only script that runs both for `npm pack` and for an install from git.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "./paths.mjs";
import { pagesStep, prepare, serverSteps } from "./prepare.mjs";

/** npm builds these optional add-ons whatever `allowScripts` says, and would bundle this platform's build. */
const ADD_ONS = ["node_modules/ssh2/lib/protocol/crypto/build", "node_modules/cpu-features/build"];

// npm also runs it after every install in a checkout, where `npm start` builds when it needs to.
const isPacking = ["pack", "publish"].includes(process.env.npm_command ?? "");
// npm's fetcher sets this while it prepares a git dependency.
const isFromGit = process.env._PACOTE_NO_PREPARE_ !== undefined;

if (!process.env.CORRAL_INSTALLING && (isPacking || isFromGit)) {
  await prepare([...serverSteps, pagesStep]);
  for (const folder of ADD_ONS) rmSync(join(root, folder), { recursive: true, force: true });
}
