import { buffer } from "node:stream/consumers";
import type { z } from "zod";
import type { BuildResult } from "#activation/packages/build";
import { storedFilesSchema } from "#activation/packages/files/store";
import { startPackage } from "#activation/packages/start";
import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { packageRequestSchema } from "#shared/packages";
import { resultOf } from "./stores";

export function linesOf(content: Buffer | string | undefined): string[] {
  return String(content).split("\n").slice(0, -1);
}

/** Builds a package through the real job, and reads its files. `lines` are the first one's. */
export async function packageLines(stores: Stores, request: z.input<typeof packageRequestSchema>) {
  const started = await startPackage(stores, systemActor, packageRequestSchema.parse(request));
  const figures = await resultOf<BuildResult>(stores, started);
  const row = await stores.db.package.findUniqueOrThrow({ where: { id: started.id } });
  const files = await Promise.all(
    storedFilesSchema
      .parse(row.files)
      .map(async (file) => ({ ...file, content: await buffer(await stores.files.read(file.key)) })),
  );
  return { id: started.id, figures, files, lines: linesOf(files[0]?.content) };
}
