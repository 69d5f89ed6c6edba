import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { recordAudit } from "../audit/record";
import type { Actor } from "../auth/actor";
import type { Catalog, CatalogAudience } from "../catalog/catalog";
import { changeCatalog } from "../catalog/change";
import { loadCatalog } from "../catalog/load";
import type { Prisma } from "../db/generated/client";
import { toJson } from "../db/json";
import type { Transaction } from "../db/types";
import { estimateRule } from "../estimates/estimate";
import { checkRule } from "../rules/check";
import type { SavedAudience } from "../shared/audiences";
import { CorralError } from "../shared/errors";
import type { Drawing } from "../shared/graph/drawing";
import type { RuleContent } from "../shared/rule";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";

export interface AudienceDraft {
  /** The audience to change, by name or ID. Without it, the one called `name`, or a new one. */
  audience?: string;
  name?: string;
  description?: string;
  rule: RuleContent;
  drawing?: Drawing;
  /** The version that was edited, or 0 for an audience that must be new. */
  expectedVersion?: number;
}

interface Plan {
  existing: CatalogAudience | undefined;
  name: string;
  rule: RuleContent;
}

function planSave(catalog: Catalog, draft: AudienceDraft): Plan {
  const chosen = draft.audience === undefined ? undefined : catalog.requireAudience(draft.audience);
  const name = draft.name ?? chosen?.name;
  if (name === undefined) {
    throw new Error("A draft needs a name or an audience");
  }
  // Audiences are looked up by name or ID, so the two must never be confused.
  if (z.guid().safeParse(name).success) {
    throw new CorralError("audience.nameLikeId", { name });
  }

  const namesake = catalog.findAudience(name);
  const taken = chosen ? namesake?.id !== chosen.id : draft.expectedVersion === 0;
  if (namesake && taken) {
    throw new CorralError("audience.nameTaken", { name: namesake.name });
  }

  const existing = chosen ?? namesake;
  if (!existing && draft.expectedVersion) {
    throw new CorralError("audience.notFound", { audience: name });
  }
  return {
    existing,
    name: chosen ? name : (existing?.name ?? name),
    rule: checkRule(catalog, draft.rule, { savingAudienceId: existing?.id }),
  };
}

async function writeVersion(
  transaction: Transaction,
  actor: Actor,
  draft: AudienceDraft,
  count: number,
): Promise<{ id: string; name: string; version: number }> {
  // Planned again here, where writers take turns: two saves could each add half of a cycle.
  const { existing, name, rule } = planSave(await loadCatalog(transaction), draft);
  const previous =
    existing &&
    (await transaction.audienceVersion.findUniqueOrThrow({
      where: { audienceId_number: { audienceId: existing.id, number: existing.version } },
      include: { audience: { select: { name: true, description: true, version: true } } },
    }));
  const expected = draft.expectedVersion;
  if (previous && expected !== undefined && expected !== previous.number) {
    const { authorName: author, number: version, audience } = previous;
    throw new CorralError("audience.conflict", { name: audience.name, author, version, expected });
  }

  const storedRule = toJson(rule) as Prisma.InputJsonValue;
  const version = (previous?.number ?? 0) + 1;
  const description = draft.description ?? previous?.audience.description ?? "";
  const fields = {
    name,
    foldedName: foldName(name),
    description,
    version,
    rule: storedRule,
    updatedAt: new Date(),
  };
  const { id } = existing
    ? await transaction.audience.update({ where: { id: existing.id }, data: fields })
    : await transaction.audience.create({
        data: { ...fields, ownerId: actor.kind === "account" ? actor.id : null },
      });

  const stillDrawn =
    previous && isDeepStrictEqual(previous.rule, storedRule) ? previous.drawing : null;
  const drawing = draft.drawing ?? stillDrawn;
  await transaction.audienceVersion.create({
    data: {
      audienceId: id,
      number: version,
      rule: storedRule,
      drawing: toJson(drawing),
      count,
      authorName: actor.name,
    },
  });
  await recordAudit(transaction, actor, {
    action: previous ? "audience.update" : "audience.create",
    subjectType: "audience",
    subjectId: id,
    before: previous && { ...previous.audience, rule: previous.rule },
    after: { name, description, version, rule },
  });
  return { id, name, version };
}

export async function saveAudience(
  stores: Stores,
  actor: Actor,
  draft: AudienceDraft,
): Promise<SavedAudience> {
  // Counted before the transaction, which would otherwise hold up every other change meanwhile.
  const { rule } = planSave(await stores.catalog.read(), draft);
  const { count, warnings } = await estimateRule(stores, rule);
  const saved = await changeCatalog(stores, (transaction) =>
    writeVersion(transaction, actor, draft, count),
  );
  return { ...saved, count, warnings };
}
