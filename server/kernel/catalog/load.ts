import { createHmac } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Transaction } from "#platform/db/types";
import { ruleOfAudience } from "#shared/audiences";
import type { Hash } from "#shared/identifiers";
import type { RuleContent } from "#shared/rule";
import { isWorkedOut, type TagDefinition, tagSchema } from "#shared/tags";
import type { Actor } from "../actor/actor";
import {
  Catalog,
  type CatalogAudience,
  type CatalogIdentifierType,
  type CatalogTag,
  type CatalogWorkspace,
  type IdentifierForm,
  storedSetOf,
} from "./catalog";
import { loadEvents } from "./events";
import { groupingSchema, mergedSetsOf } from "./grouping";
import { loadPast } from "./history";
import { loadTagLayers, toLayer } from "./layers";
import { loadLookups } from "./lookups";
import { readStamps, refreshList } from "./stamps";
import { indexValues } from "./values";
import { catalogFor } from "./view";

async function loadWorkspace(db: Transaction): Promise<CatalogWorkspace> {
  const row = await db.workspace.findFirstOrThrow();
  const lastBatch = await db.codeBatch.findFirst({
    where: { state: "committed" },
    orderBy: { firstCode: "desc" },
  });
  const erased =
    row.erasedAllocation === null
      ? undefined
      : { allocation: row.erasedAllocation, users: Number(row.erasedCount) };
  const consent = (await db.presetSettings.findMany()).flatMap(({ preset, consent: rule }) =>
    rule ? [[preset, rule as unknown as RuleContent] as const] : [],
  );
  const grouping = groupingSchema.nullable().parse(row.grouping) ?? undefined;
  const removalsStamp = [row.erasures, row.rollbacks, grouping?.revision ?? []].flat().join();
  const numbering = createHmac("sha256", row.erasureKey).update("user numbers").digest();
  return {
    revision: row.revision,
    timeZone: row.timeZone,
    defaultCountry: row.defaultCountry,
    defaultEncoding: row.defaultEncoding,
    synthetic: row.synthetic,
    paused: row.pausedAt !== null,
    publishedAt: row.publishedAt?.toISOString() ?? null,
    everyone: {
      allocation: row.everyoneAllocation ?? 0,
      users: Number(row.everyoneCount),
      erased,
      hasShrunk: row.rollbacks > 0 || grouping !== undefined,
      merged: mergedSetsOf(grouping),
    },
    everyoneStamp: `${row.everyoneCount},${removalsStamp}`,
    removalsStamp,
    grouping,
    erasures: row.erasures,
    retentionDays: row.retentionDays,
    consent: new Map(consent),
    numberingKeys: [0, 4, 8, 12].map((offset) => numbering.readUInt32LE(offset)),
    codeEnd: lastBatch ? Number(lastBatch.firstCode + lastBatch.size) : 0,
    events: await loadEvents(db, row),
    lookups: await loadLookups(db),
  };
}

async function loadTags(
  db: Transaction,
  ids: number[],
  erasures: number,
  outdated: readonly CatalogTag[],
): Promise<CatalogTag[]> {
  const rows = await db.tag.findMany({
    where: { id: { in: ids } },
    include: { owner: { select: { id: true, name: true } }, history: true },
  });
  const layersByTag = await loadTagLayers(db, ids, erasures, outdated);
  const pasts = new Map(outdated.map(({ id, past }) => [id, past]));
  for (const { id, history } of rows)
    pasts.set(id, history ? await loadPast(db, history, erasures, pasts.get(id)) : undefined);
  return rows.map((row) => {
    const { id, restrictedAt } = row;
    const layers = layersByTag.get(id) ?? [];
    const tag = tagSchema.parse({
      ...row,
      users: Number(row.users),
      loadedAt: row.loadedAt.toISOString(),
      restricted: restrictedAt !== null,
      derived: row.definition !== null,
    });
    return {
      ...tag,
      ...indexValues(tag),
      id,
      restrictedAt,
      startsAtZero: row.startsAtZero,
      inputIds: row.inputIds,
      originIds: row.originIds,
      repeatedIds: row.repeatedIds,
      isUnbuilt: isWorkedOut(tag.source) && layers.length === 0,
      definition: row.definition as TagDefinition | null,
      layers,
      past: pasts.get(id),
    };
  });
}

async function loadIdentifierTypes(
  db: Transaction,
  ids: number[],
  erasures: number,
  outdated: readonly CatalogIdentifierType[],
): Promise<CatalogIdentifierType[]> {
  const rows = await db.identifierType.findMany({
    where: { id: { in: ids } },
    include: {
      layers: {
        where: { retiredAt: null },
        orderBy: { revision: "asc" },
        include: { allocation: { select: { users: true, cleanOf: true } } },
      },
    },
  });
  const known = outdated.flatMap(({ layers }) => layers);
  return rows.map(({ id, key, name, form, hash, layers }) => ({
    id,
    key,
    name,
    form: form as IdentifierForm,
    hash: hash as Hash | null,
    layers: layers.map((row) => {
      const layer = { ...toLayer(row), holdsErased: row.allocation.cleanOf < erasures };
      return known.find((same) => isDeepStrictEqual(same, layer)) ?? layer;
    }),
  }));
}

type AudienceRow = Omit<CatalogAudience, "members"> & { membersId: number | null; users: bigint };

async function loadAudiences(db: Transaction, ids: string[]): Promise<CatalogAudience[]> {
  const rows = await db.$queryRaw<AudienceRow[]>`
    SELECT audience.id, audience.name, version, "archivedAt" IS NOT NULL AS archived, rule, "membersId", users,
      "tagIds", "holdoutIds", "holdoutOf", "deliveryId", "groupId", "lockedAt" IS NOT NULL AS locked, owner.name AS "lockOwner"
    FROM "Audience" audience LEFT JOIN "Arm" arm ON arm."audienceId" = audience.id
    LEFT JOIN "Place" place ON place."audienceId" = audience.id
    LEFT JOIN "Account" owner ON owner.id = "ownerId" AND "lockedAt" IS NOT NULL AND "deactivatedAt" IS NULL
    LEFT JOIN "Version" members ON members.id = "membersId"
    WHERE audience.id IN (SELECT unnest(${ids}::text[]))`;
  return rows.map(({ membersId, users, ...audience }) =>
    membersId === null
      ? audience
      : {
          ...audience,
          rule: ruleOfAudience(audience.id),
          members: storedSetOf({ id: membersId, users }),
        },
  );
}

export async function readRevision(db: Transaction): Promise<number> {
  return (await db.workspace.findFirstOrThrow({ select: { revision: true } })).revision;
}

/** `earlier` is any committed catalog of the workspace. It only saves work. */
export async function loadCatalog(db: Transaction, earlier?: Catalog): Promise<Catalog> {
  const workspace = await loadWorkspace(db);
  const { erasures } = workspace;
  const stamps = await readStamps(db);
  const known = earlier?.whole;
  const tags = await refreshList(stamps.tags, known?.tags, (ids, outdated) =>
    loadTags(db, ids.map(Number), erasures, outdated),
  );
  const identifierTypes = await refreshList(
    stamps.identifierTypes,
    known?.identifierTypes,
    (ids, outdated) => loadIdentifierTypes(db, ids.map(Number), erasures, outdated),
  );
  const audiences = await refreshList(stamps.audiences, known?.audiences, (ids) =>
    loadAudiences(db, ids),
  );
  const deletedRestricted = await db.tag.findMany({
    where: { deletedAt: { not: null }, restrictedAt: { not: null } },
    select: { id: true, key: true, restrictedAt: true },
  });
  // A change that committed between these reads would mix two states.
  if ((await readRevision(db)) !== workspace.revision) return loadCatalog(db, earlier);
  return new Catalog(workspace, tags, identifierTypes, audiences, { deletedRestricted });
}

/** The actor's view, read past the cache: for inside a transaction, or when it must be up to the moment. */
export async function loadCatalogFor(
  actor: Actor,
  db: Transaction,
  earlier?: Catalog,
): Promise<Catalog> {
  return catalogFor(actor, await loadCatalog(db, earlier));
}
