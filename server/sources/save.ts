import { isDeepStrictEqual } from "node:util";
import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import { Prisma } from "../db/generated/client";
import { CorralError } from "../shared/errors";
import type { Source, SourceDefinition } from "../shared/sources";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";
import { checkSource } from "./check";
import { definitionOf, describeSource, lockSource } from "./read";

const UNIQUE_VIOLATION = "P2002";

/** Creates a source, or with a `reference` replaces that one's definition. Neither loads it. */
export async function saveSource(
  stores: Stores,
  actor: Actor,
  definition: SourceDefinition,
  reference?: string,
): Promise<Source> {
  await checkSource(stores, await stores.catalog.read(), definition);
  const { name } = definition;
  const data = { ...definition, foldedName: foldName(name), updatedAt: new Date() };

  const saved = await stores.db
    .$transaction(async (transaction) => {
      const current =
        reference === undefined ? undefined : await lockSource(transaction, reference);
      const before = current && definitionOf(current);
      const onlyRenamed = isDeepStrictEqual({ ...before, name }, definition);
      const source = current
        ? await transaction.source.update({
            where: { id: current.id },
            data: { ...data, revision: { increment: onlyRenamed ? 0 : 1 } },
          })
        : await transaction.source.create({ data: { ...data, createdBy: actor.name } });
      await recordAudit(transaction, actor, {
        action: current ? "source.update" : "source.create",
        subjectType: "source",
        subjectId: source.id,
        before,
        after: definition,
      });
      return source;
    })
    .catch((cause: unknown) => {
      const isTaken =
        cause instanceof Prisma.PrismaClientKnownRequestError && cause.code === UNIQUE_VIOLATION;
      throw isTaken ? new CorralError("source.nameTaken", { name }, { cause }) : cause;
    });
  return describeSource(stores.db, saved);
}

/** Its tags keep their values, and a load under way publishes nothing. */
export function deleteSource(
  { db }: Stores,
  actor: Actor,
  reference: string,
): Promise<{ id: string }> {
  return db.$transaction(async (transaction) => {
    const source = await lockSource(transaction, reference);
    await transaction.source.delete({ where: { id: source.id } });
    await recordAudit(transaction, actor, {
      action: "source.delete",
      subjectType: "source",
      subjectId: source.id,
      before: definitionOf(source),
    });
    return { id: source.id };
  });
}
