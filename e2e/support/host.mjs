// Runs the built server on one workspace after another. A new process for each would spend
// seconds on loading and compiling the same code.
import { on } from "node:events";
import { pagesStep, prepare, serverSteps } from "../../server/launcher/prepare.mjs";

const requests = on(process, "message");
process.on("disconnect", () => process.exit());

// Next keeps one renderer for the whole process, whose own `waitUntil` stops working when the first
// server closes. This is its documented way for a host to supply one.
globalThis[Symbol.for("@next/request-context")] = { get: () => ({ waitUntil() {} }) };

await prepare([...serverSteps, pagesStep]);
const { serve } = await import(new URL("../../dist/serve.js", import.meta.url).href);

for await (const [options] of requests) {
  await serve(options);
  for (const name of ["SIGINT", "SIGTERM", "unhandledRejection"]) process.removeAllListeners(name);
  process.send("stopped");
}
