import { attempt, fail } from "./run.mjs";

/** Corral never runs Prisma's schema engine, but Prisma downloads it unless told of an executable. */
export const PRISMA_OFFLINE = {
  PRISMA_SCHEMA_ENGINE_BINARY: process.execPath,
  CHECKPOINT_DISABLE: "1",
};

/** @returns {void} */
export function generatePrismaClient() {
  const args = [
    "node_modules/prisma/build/index.js",
    "generate",
    "--schema=prisma/schema",
    "--no-hints",
  ];
  if (!attempt(process.execPath, args, PRISMA_OFFLINE)) {
    fail("The database client could not be generated.");
  }
}
