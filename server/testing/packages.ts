import { text } from "node:stream/consumers";
import { systemActor } from "../auth/actor";
import { startPackage } from "../packages/build";
import type { PackageRequest } from "../shared/packages";
import type { Stores } from "../stores";
import { resultOf } from "./stores";

/** Builds a package through the real job, and reads its file. */
export async function packageLines(
  stores: Stores,
  request: Partial<PackageRequest> & { audience: string },
) {
  const started = await startPackage(stores, systemActor, { idType: "user", ...request });
  const figures = await resultOf<{ members: number; membersWithId: number; lines: number }>(
    stores,
    started,
  );
  const { fileKey } = await stores.db.package.findUniqueOrThrow({ where: { id: started.id } });
  const content = await text(await stores.files.read(fileKey ?? ""));
  return { id: started.id, figures, lines: content.split("\n").slice(0, -1) };
}
