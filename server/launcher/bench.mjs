import { spawnSync } from "node:child_process";
import { root } from "./paths.mjs";
import { checkNodeVersion } from "./preflight.mjs";
import { pagesStep, prepare, serverSteps } from "./prepare.mjs";

checkNodeVersion();
await prepare([...serverSteps, pagesStep]);

const args = ["--import=tsx", "bench/main.ts", ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, args, { cwd: root, stdio: "inherit" }).status ?? 1;
