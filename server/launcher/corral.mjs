#!/usr/bin/env node
import { existsSync } from "node:fs";
import { parseArgs } from "node:util";

const cli = new URL("../../dist/cli.js", import.meta.url);
const { values, positionals } = parseArgs({
  options: { data: { type: "string" }, host: { type: "string" }, port: { type: "string" } },
  strict: false,
});
const serving = positionals[0] === "serve" && !values.help && !values.h;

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
