// npm's `prepare`, which is the only script that runs both for `npm pack` and for an install from git.
import { pagesStep, prepare, serverSteps } from "./prepare.mjs";

// npm also runs it after every install in a checkout, where `npm start` builds when it needs to.
const isPacking = ["pack", "publish"].includes(process.env.npm_command ?? "");
// npm's fetcher sets this while it prepares a git dependency.
const isFromGit = process.env._PACOTE_NO_PREPARE_ !== undefined;

if (!process.env.CORRAL_INSTALLING && (isPacking || isFromGit)) {
  await prepare([...serverSteps, pagesStep]);
}
