import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { checkRule, refuseInactiveTags } from "#engine/rules/check";
import { type Actor, requireScope } from "#kernel/actor/actor";
import { recordAudit } from "#kernel/audit/record";
import type { Catalog, CatalogAudience, StoredSet } from "#kernel/catalog/catalog";
import { loadCatalogFor } from "#kernel/catalog/load";
import { refuseIfLockDependsOn, refuseIfLocked } from "#kernel/catalog/locks";
import { entriesBehind } from "#kernel/catalog/uses";
import type { AudienceVersion as VersionRow } from "#platform/db/generated/client";
import { toJson } from "#platform/db/json";
import type { Transaction } from "#platform/db/types";
import { type Origin, originSchema, ruleOfAudience } from "#shared/audiences";
import { CorralError } from "#shared/errors";
import type { Drawing } from "#shared/graph/drawing";
import type { RuleContent } from "#shared/rule";
import { foldName } from "#shared/text";
import { refuseIfHoldoutInUse } from "../lineage/refusals";
import { refuseUndefinedValues } from "../tags/defined-values";
import { withHiddenNodes } from "./hidden-nodes";
import { stamper } from "./stamp";

/** Which audience a new version is for. */
export interface Target {
  /** The audience to change, by name or ID. Without it, the one called `name`, or a new one. */
  audience?: string;
  name?: string;
  description?: string;
  /** The version that was edited, or 0 for an audience that must be new. */
  expectedVersion?: number;
}

export type Content =
  { rule: RuleContent; drawing?: Drawing | undefined } | { members: StoredSet; origin: Origin };

export interface NewVersion extends Target {
  content: Content;
  count: number;
  /** The catalog that the count was made on. */
  countedOn: Catalog;
  restoredFrom?: number;
  /** Whether the drawing is as the actor saw it, and so lacks any nodes that are hidden from them. */
  isDrawnInView?: boolean;
  /** For an audience that is new. */
  labels?: string[];
  /** The tags that stored members were chosen by, so that the audience is as secret as they are. */
  tagIds?: readonly number[];
  /** The holdouts that they were set against, so that packages go on leaving those out. */
  holdoutIds?: readonly string[];
  /** For a copy of a holdout. */
  holdoutOf?: string | null;
}

export interface WrittenVersion {
  id: string;
  name: string;
  version: number;
}

/** It refuses a locked audience, so that a save is turned down before anything is counted or queued for it. */
export function findTarget(
  catalog: Catalog,
  target: Target,
): { existing: CatalogAudience | undefined; name: string } {
  const chosen =
    target.audience === undefined ? undefined : catalog.requireAudience(target.audience);
  const name = target.name ?? chosen?.name;
  if (name === undefined) throw new Error("A target needs a name or an audience");
  // Audiences are looked up by name or ID, so the two must never be confused.
  if (z.guid().safeParse(name).success) throw new CorralError("audience.nameLikeId", { name });

  const namesake = catalog.findAudience(name);
  const taken = chosen ? namesake?.id !== chosen.id : target.expectedVersion === 0;
  if (namesake && taken) throw new CorralError("audience.nameTaken", { name: namesake.name });

  if (!namesake && catalog.whole.findAudience(name)) {
    throw new CorralError("audience.nameTaken", { name });
  }

  const existing = chosen ?? namesake;
  if (!existing && target.expectedVersion) {
    throw new CorralError("audience.notFound", { audience: name });
  }
  if (existing) refuseIfLocked(existing);
  return { existing, name: chosen ? name : (existing?.name ?? name) };
}

export function refuseConflict(current: VersionRow, expected: number | undefined): void {
  if (expected !== undefined && expected !== current.number) {
    const { name, authorName: author, number: version } = current;
    throw new CorralError("audience.conflict", { name, author, version, expected });
  }
}

function forAudit({ name, description, number, rule, origin, count }: VersionRow): object {
  const content = rule ? { rule } : { members: count, origin: originSchema.parse(origin) };
  return { name, description, version: number, ...content };
}

/** The one way that a version is written. It belongs in a transaction that changes the catalog. */
export async function writeVersion(
  transaction: Transaction,
  actor: Actor,
  draft: NewVersion,
): Promise<WrittenVersion> {
  const { content, count, countedOn, restoredFrom } = draft;
  // Checked again here, where writers take turns: two saves could each add half of a cycle.
  const catalog = await loadCatalogFor(actor, transaction, countedOn);
  const { existing, name } = findTarget(catalog, draft);
  const previous =
    existing &&
    (await transaction.audienceVersion.findUniqueOrThrow({
      where: { audienceId_number: { audienceId: existing.id, number: existing.version } },
    }));
  if (previous) refuseConflict(previous, draft.expectedVersion);

  const { members, origin } = "members" in content ? content : {};
  const keepsMembers = members?.allocation === existing?.members?.allocation;
  if (existing && !keepsMembers) {
    if (existing.deliveryId) throw new CorralError("audience.isArm", { name: existing.name });
    await refuseIfHoldoutInUse(transaction, catalog, existing);
  }
  if (
    existing &&
    entriesBehind(catalog.whole, [...catalog.workspace.consent.values()]).has(existing)
  )
    requireScope(actor, "privacy:write");
  const rule =
    "rule" in content
      ? checkRule(catalog, content.rule, { savingAudienceId: existing?.id })
      : undefined;
  if (existing?.groupId && !isDeepStrictEqual(toJson(rule), toJson(existing.rule)))
    throw new CorralError("priority.isPlace", { name: existing.name });
  const keepsRule = !rule || isDeepStrictEqual(toJson(rule), toJson(existing?.rule));
  if (existing && !(keepsMembers && keepsRule)) refuseIfLockDependsOn(catalog, [existing]);
  if (rule) {
    refuseInactiveTags(catalog, rule, existing ? [existing.rule] : []);
    refuseUndefinedValues(catalog, rule);
  }
  const version = (previous?.number ?? 0) + 1;
  const fields = {
    name,
    description: draft.description ?? previous?.description ?? "",
    rule: toJson(rule),
    membersId: members?.allocation ?? null,
  };
  const current = {
    ...fields,
    foldedName: foldName(name),
    version,
    savedCount: count,
    savedBy: actor.name,
    tagIds: [...new Set([...(existing?.tagIds ?? []), ...(draft.tagIds ?? [])])],
    holdoutIds: [...new Set([...(existing?.holdoutIds ?? []), ...(draft.holdoutIds ?? [])])],
    holdoutOf: draft.holdoutOf ?? (keepsMembers ? existing?.holdoutOf : null),
    archivedAt: null,
    updatedAt: new Date(),
  };
  const select = { id: true };
  const { id } = existing
    ? await transaction.audience.update({ where: { id: existing.id }, data: current, select })
    : await transaction.audience.create({
        data: {
          ...current,
          ownerId: actor.accountId,
          labels: draft.labels ?? [],
        },
        select,
      });

  const stillDrawn = isDeepStrictEqual(previous?.rule, fields.rule) ? previous?.drawing : null;
  const stored = (previous?.drawing ?? undefined) as Drawing | undefined;
  const edited = "rule" in content ? content.drawing : undefined;
  const drawing =
    edited && stored && draft.isDrawnInView ? withHiddenNodes(catalog, edited, stored) : edited;
  const written = await transaction.audienceVersion.create({
    data: {
      ...fields,
      audienceId: id,
      number: version,
      drawing: toJson("rule" in content ? (drawing ?? stillDrawn) : null),
      origin: toJson(origin),
      restoredFrom,
      count,
      authorName: actor.name,
    },
  });
  const stamp = stamper(countedOn)({ version, rule: rule ?? ruleOfAudience(id), members });
  await transaction.audienceSize.create({
    data: { audienceId: id, version, cause: "saved", stamp, count },
  });
  const chosenBy = catalog.tags.flatMap((tag) => (draft.tagIds?.includes(tag.id) ? tag.key : []));
  await recordAudit(transaction, actor, {
    action: `audience.${restoredFrom ? "restore" : previous ? "update" : "create"}`,
    subjectType: "audience",
    subjectId: id,
    before: previous && forAudit(previous),
    after: { ...forAudit(written), restoredFrom, ...(chosenBy.length > 0 && { chosenBy }) },
  });
  return { id, name, version };
}
