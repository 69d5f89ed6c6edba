import { countSets } from "#engine/counts/count";
import { whileWaiting } from "#engine/counts/options";
import { planRules } from "#engine/counts/plan";
import { readKept } from "#engine/searches/kept";
import type { Actor } from "#kernel/actor/actor";
import type { Catalog } from "#kernel/catalog/catalog";
import { changeCatalog } from "#kernel/catalog/change";
import { isRuleHidden } from "#kernel/catalog/view";
import type { Stores } from "#kernel/stores";
import type {
  Allocation as SetRow,
  AudienceVersion as VersionRow,
} from "#platform/db/generated/client";
import {
  type AudienceVersion,
  type DeliveryEffect,
  type Movement,
  type Named,
  type Origin,
  originSchema,
  type SavedAudience,
  type VersionSummary,
} from "#shared/audiences";
import { CorralError } from "#shared/errors";
import type { Drawing } from "#shared/graph/drawing";
import type { RuleContent } from "#shared/rule";
import { countVersion, foreseeVersion, saveVersion } from "./save";
import { type Content, writeVersion } from "./write-version";

interface VersionReference {
  audience: string;
  version: number;
}

type StoredVersion = VersionRow & { members: SetRow | null };

export async function findVersion(
  stores: Stores,
  { id, name }: Named,
  version: number,
): Promise<StoredVersion> {
  const row = await stores.db.audienceVersion.findUnique({
    where: { audienceId_number: { audienceId: id, number: version } },
    include: { members: true },
  });
  if (!row || isRuleHidden(await stores.catalog.read(), row.rule as RuleContent | null)) {
    throw new CorralError("audience.noVersion", { name, version });
  }
  return row;
}

export function contentOf({ rule, drawing, members, origin }: StoredVersion): Content {
  return members
    ? {
        members: { allocation: members.id, users: Number(members.users) },
        origin: origin as Origin,
      }
    : { rule: rule as unknown as RuleContent, drawing: (drawing as Drawing | null) ?? undefined };
}

function summarise(row: Omit<VersionRow, "rule" | "drawing">): VersionSummary {
  return {
    version: row.number,
    name: row.name,
    description: row.description,
    origin: originSchema.nullable().parse(row.origin),
    restoredFrom: row.restoredFrom,
    count: Number(row.count),
    savedBy: row.authorName,
    savedAt: row.createdAt.toISOString(),
  };
}

export async function findHiddenVersions(
  stores: Stores,
  catalog: Catalog,
  id: string,
): Promise<number[]> {
  if (!catalog.hidden) return [];
  const rows = await stores.db.audienceVersion.findMany({
    where: { audienceId: id },
    select: { number: true, rule: true },
  });
  return rows
    .filter(({ rule }) => isRuleHidden(catalog, rule as RuleContent | null))
    .map(({ number }) => number);
}

export async function listVersions(
  stores: Stores,
  { audience, limit, offset }: { audience: string; limit: number; offset: number },
): Promise<{ versions: VersionSummary[]; total: number }> {
  const catalog = await stores.catalog.read();
  const { id, version } = catalog.requireAudience(audience);
  const hidden = await findHiddenVersions(stores, catalog, id);
  const rows = await stores.db.audienceVersion.findMany({
    where: { audienceId: id, number: { lte: version, notIn: hidden } },
    omit: { rule: true, drawing: true },
    orderBy: { number: "desc" },
    skip: offset,
    take: limit,
  });
  return { versions: rows.map(summarise), total: version - hidden.length };
}

export async function readVersion(
  stores: Stores,
  { audience, version }: VersionReference,
): Promise<AudienceVersion> {
  const catalog = await stores.catalog.read();
  const row = await findVersion(stores, catalog.requireAudience(audience), version);
  return { ...summarise(row), rule: row.rule as RuleContent | null };
}

/** Both versions are counted on the current data, so the difference is the edit's alone. */
export async function compareVersions(
  stores: Stores,
  { audience, version, from }: VersionReference & { from: number },
  signal?: AbortSignal,
): Promise<Movement> {
  const catalog = await stores.catalog.read();
  const found = catalog.requireAudience(audience);
  const contents = [
    contentOf(await findVersion(stores, found, from)),
    contentOf(await findVersion(stores, found, version)),
  ];
  const roots = contents.flatMap((content) => ("rule" in content ? content.rule.root : []));
  const { sets, toSet } = await planRules(stores, catalog, roots, whileWaiting(signal));
  const reader = { stores, catalog, sets, options: whileWaiting(signal) };
  const both = await Promise.all(
    contents.map((content) =>
      "rule" in content ? toSet(content.rule.root) : readKept(reader, content.members),
    ),
  );
  const wanted = [...both, sets.and(both)];
  const counts = await countSets(stores, catalog, sets.everyone, wanted, signal);
  const [before = 0, after = 0, stayed = 0] = counts;
  return { joined: after - stayed, left: before - stayed, stayed };
}

export async function foreseeRestoring(
  stores: Stores,
  { audience, version }: VersionReference,
): Promise<DeliveryEffect[]> {
  const found = (await stores.catalog.read()).requireAudience(audience);
  const content = contentOf(await findVersion(stores, found, version));
  return foreseeVersion(stores, { audience: found.id, content });
}

/** History only grows: the old rule or members become the newest version, under the present name. */
export async function restoreVersion(
  stores: Stores,
  actor: Actor,
  { audience, version, expectedVersion }: VersionReference & { expectedVersion?: number },
): Promise<SavedAudience> {
  const found = (await stores.catalog.read()).requireAudience(audience);
  const content = contentOf(await findVersion(stores, found, version));
  return saveVersion(stores, actor, {
    audience: found.id,
    expectedVersion,
    content,
    restoredFrom: version,
  });
}

export async function duplicateAudience(
  stores: Stores,
  actor: Actor,
  { audience, name }: { audience: string; name: string },
): Promise<SavedAudience> {
  const original = (await stores.catalog.read()).requireAudience(audience);
  const row = await findVersion(stores, original, original.version);
  const copy = { name, description: row.description, expectedVersion: 0, content: contentOf(row) };
  const counted = await countVersion(stores, copy);
  return changeCatalog(stores, async (transaction) => {
    // Had the original gone meanwhile, its stored members would be on their way to the collector.
    const source = await transaction.audience.findUnique({
      where: { id: original.id },
      select: { labels: true, tagIds: true, holdoutIds: true, holdoutOf: true },
    });
    if (!source) throw new CorralError("audience.notFound", { audience });
    const written = await writeVersion(transaction, actor, { ...counted, ...source });
    return { ...written, count: counted.count, warnings: counted.warnings, deliveries: [] };
  });
}
