import { once } from "node:events";
import { createServer } from "node:net";
import { fail } from "./run.mjs";

/** @returns {void} */
export function checkNodeVersion() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    fail(`Corral needs Node.js 20.19 or later, and this is ${process.versions.node}.`);
  }
}

/**
 * Spares a minute of building before the refusal, and a rebuild under a Corral that is running.
 * Any other fault in the address is left for the server to report.
 * @param {{ host?: unknown, port?: unknown }} options
 * @returns {Promise<void>}
 */
export async function checkPortIsFree(options) {
  const host = String(options.host || process.env.CORRAL_HOST || "127.0.0.1");
  const port = Number(options.port || process.env.CORRAL_PORT || 3000);
  const probe = createServer();
  try {
    await once(probe.listen(port, host), "listening");
    await once(probe.close(), "close");
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === "EADDRINUSE") {
      fail(
        `Port ${port} on ${host} is already in use. Stop what is using it, or choose another with --port.`,
      );
    }
  }
}
