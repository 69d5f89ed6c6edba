import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundleWorkers } from "../launcher/bundle.mjs";

export default async function setUp() {
  // Tests import the server from source, but its child process and worker threads run from dist/.
  await bundleWorkers();
  const spares = await mkdtemp(join(tmpdir(), "corral-spares-"));
  process.env.CORRAL_TEST_SPARES = spares;
  return () => rm(spares, { recursive: true, force: true, maxRetries: 5 });
}
