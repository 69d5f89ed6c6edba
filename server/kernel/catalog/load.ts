import type { Transaction } from "#platform/db/types";
import { ruleOfAudience } from "#shared/audiences";
import type { Hash } from "#shared/identifiers";
import type { RuleContent } from "#shared/rule";
import { BEHAVIOUR_SOURCE, type TagDefinition, tagSchema } from "#shared/tags";
import type { Actor } from "../actor/actor";
import {
  Catalog,
  type CatalogAudience,
  type CatalogIdentifierType,
  type CatalogTag,
  type CatalogWorkspace,
  type IdentifierForm,
  type Layer,
} from "./catalog";
import { loadEvents } from "./events";
import { layerLayoutSchema } from "./layout";
import { loadLookups } from "./lookups";
import { indexValues } from "./values";
import { catalogFor } from "./view";

const LIVE_LAYERS = {
  where: { retiredAt: null },
  orderBy: { revision: "asc" },
  include: { allocation: { select: { users: true, cleanOf: true } } },
} as const;

interface LayerRow {
  allocationId: number;
  field: number;
  allocation: { users: bigint; cleanOf: number };
}

function toLayer({ allocationId, field, allocation }: LayerRow, erasures: number): Layer {
  const holdsErased = allocation.cleanOf < erasures;
  return { allocation: allocationId, field, touched: Number(allocation.users), holdsErased };
}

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
  return {
    revision: row.revision,
    timeZone: row.timeZone,
    defaultCountry: row.defaultCountry,
    defaultEncoding: row.defaultEncoding,
    synthetic: row.synthetic,
    paused: row.pausedAt !== null,
    publishedAt: row.publishedAt?.toISOString() ?? null,
    everyone: { allocation: row.everyoneAllocation ?? 0, users: Number(row.everyoneCount), erased },
    everyoneStamp: [row.everyoneCount, row.erasures, row.rollbacks].join(),
    erasures: row.erasures,
    retentionDays: row.retentionDays,
    consent: new Map(consent),
    codeEnd: lastBatch ? Number(lastBatch.firstCode + lastBatch.size) : 0,
    events: await loadEvents(db, row),
    lookups: await loadLookups(db),
  };
}

async function loadTags(db: Transaction, erasures: number): Promise<CatalogTag[]> {
  const rows = await db.tag.findMany({
    where: { deletedAt: null },
    orderBy: { id: "asc" },
    include: { layers: LIVE_LAYERS, owner: { select: { id: true, name: true } } },
  });
  return rows.map((row) => {
    const { id, restrictedAt } = row;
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
      isUnbuilt: tag.source.type === BEHAVIOUR_SOURCE && row.layers.length === 0,
      definition: row.definition as TagDefinition | null,
      layers: row.layers.map((layer) => ({
        ...toLayer(layer, erasures),
        layout: layerLayoutSchema.parse(layer.layout),
      })),
    };
  });
}

async function loadIdentifierTypes(
  db: Transaction,
  erasures: number,
): Promise<CatalogIdentifierType[]> {
  const rows = await db.identifierType.findMany({
    orderBy: { id: "asc" },
    include: { layers: LIVE_LAYERS },
  });
  return rows.map(({ id, key, name, form, hash, layers }) => ({
    id,
    key,
    name,
    form: form as IdentifierForm,
    hash: hash as Hash | null,
    layers: layers.map((layer) => toLayer(layer, erasures)),
  }));
}

type AudienceHead = Omit<CatalogAudience, "rule" | "members"> & { membersId: number | null };

/** An audience's version never changes, except that an arm grows, so only the rules that `earlier` lacks are fetched. */
async function loadAudiences(db: Transaction, earlier?: Catalog): Promise<CatalogAudience[]> {
  const heads = await db.$queryRaw<AudienceHead[]>`
    SELECT id, audience.name, version, "archivedAt" IS NOT NULL AS archived, "membersId", "tagIds",
      "holdoutIds", "holdoutOf", "deliveryId"
    FROM "Audience" audience LEFT JOIN "Arm" ON "audienceId" = id`;
  const changed = heads.filter(({ id, version, membersId }) => {
    const known = earlier?.findAudience(id);
    return known?.version !== version || (known.members?.allocation ?? null) !== membersId;
  });
  const rows = await db.audience.findMany({
    where: earlier && { id: { in: changed.map(({ id }) => id) } },
    select: { id: true, rule: true, members: { select: { id: true, users: true } } },
  });
  const contents = new Map(
    rows.map(({ id, rule, members }): [string, Pick<CatalogAudience, "rule" | "members">] => [
      id,
      members
        ? {
            rule: ruleOfAudience(id),
            members: { allocation: members.id, users: Number(members.users) },
          }
        : { rule: rule as unknown as RuleContent },
    ]),
  );
  // An audience with no content was deleted between the two reads. `loadCatalog` sees that by the revision.
  return heads.flatMap((head) => {
    const content = contents.get(head.id) ?? earlier?.findAudience(head.id);
    return content ? { ...content, ...head } : [];
  });
}

export async function readRevision(db: Transaction): Promise<number> {
  return (await db.workspace.findFirstOrThrow({ select: { revision: true } })).revision;
}

/** `earlier` is any committed catalog of the workspace. It only saves work. */
export async function loadCatalog(db: Transaction, earlier?: Catalog): Promise<Catalog> {
  const workspace = await loadWorkspace(db);
  const tags = await loadTags(db, workspace.erasures);
  const identifierTypes = await loadIdentifierTypes(db, workspace.erasures);
  const audiences = await loadAudiences(db, earlier?.whole);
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
