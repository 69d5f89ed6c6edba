#!/usr/bin/env node
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";

const cli = new URL("../../dist/cli.js", import.meta.url);
const { values, positionals } = parseArgs({
  options: { data: { type: "string" }, host: { type: "string" }, port: { type: "string" } },
  strict: false,
});
const serving = positionals[0] === "serve" && !values.help && !values.h;

// npx passes a signal only to its shell. Debian's dies of it, and would leave the server behind.
if (serving && /^["']?corral\b/.test(process.env.npm_lifecycle_script ?? "")) {
  const shell = process.ppid;
  setInterval(() => process.ppid !== shell && process.kill(process.pid, "SIGTERM"), 250).unref();
}

// Client commands skip the look for changed sources, to start at once.
if (serving || !existsSync(cli)) {
  const { checkNodeVersion, checkPortIsFree } = await import("./preflight.mjs");
  checkNodeVersion();
  const { pagesStep, prepare, serverSteps } = await import("./prepare.mjs");
  await prepare(
    serving && !values.dev ? [...serverSteps, pagesStep] : serverSteps,
    serving ? () => checkPortIsFree(values) : undefined,
  );
}

await import(cli.href);
