import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { root } from "./paths.mjs";

/** @returns {void} */
export function generatePrismaClient() {
  const prisma = join(root, "node_modules/prisma/build/index.js");
  execFileSync(process.execPath, [prisma, "generate", "--schema", "prisma/schema", "--no-hints"], {
    cwd: root,
    env: {
      ...process.env,
      // `generate` never runs the schema engine, but downloads it unless this names an executable.
      PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
      CHECKPOINT_DISABLE: "1",
    },
    stdio: ["ignore", "ignore", "inherit"],
  });
}
