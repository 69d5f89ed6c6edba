import type { Actor } from "../auth/actor";
import type { Transaction } from "../db/types";
import { ruleOfAudience } from "../shared/audiences";
import type { RuleContent } from "../shared/rule";
import { type TagDefinition, tagSchema } from "../shared/tags";
import {
  Catalog,
  type CatalogAudience,
  type CatalogIdentifierType,
  type CatalogTag,
  type CatalogWorkspace,
  type IdentifierForm,
  type Layer,
} from "./catalog";
import { layerLayoutSchema } from "./layout";
import { indexValues } from "./values";
import { catalogFor } from "./view";

const LIVE_LAYERS = {
  where: { retiredAt: null },
  orderBy: { position: "asc" },
  include: { version: { select: { users: true } } },
} as const;

function toLayer(row: { versionId: number; field: number; version: { users: bigint } }): Layer {
  return { version: row.versionId, field: row.field, touched: Number(row.version.users) };
}

async function loadWorkspace(db: Transaction): Promise<CatalogWorkspace> {
  const row = await db.workspace.findFirstOrThrow();
  const lastBatch = await db.codeBatch.findFirst({
    where: { state: "committed" },
    orderBy: { firstCode: "desc" },
  });
  return {
    revision: row.revision,
    timeZone: row.timeZone,
    defaultCountry: row.defaultCountry,
    defaultEncoding: row.defaultEncoding,
    synthetic: row.synthetic,
    publishedAt: row.publishedAt?.toISOString() ?? null,
    everyone: { version: row.everyoneVersion ?? 0, users: Number(row.everyoneCount) },
    codeEnd: lastBatch ? Number(lastBatch.firstCode + lastBatch.size) : 0,
  };
}

async function loadTags(db: Transaction): Promise<CatalogTag[]> {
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
      definition: row.definition as TagDefinition | null,
      layers: row.layers.map((layer) => ({
        ...toLayer(layer),
        layout: layerLayoutSchema.parse(layer.layout),
      })),
    };
  });
}

async function loadIdentifierTypes(db: Transaction): Promise<CatalogIdentifierType[]> {
  const rows = await db.identifierType.findMany({
    orderBy: { id: "asc" },
    include: { layers: LIVE_LAYERS },
  });
  return rows.map(({ id, key, name, form, layers }) => ({
    id,
    key,
    name,
    form: form as IdentifierForm,
    layers: layers.map(toLayer),
  }));
}

/** A version never changes, so only the rules that `earlier` lacks are fetched. */
async function loadAudiences(db: Transaction, earlier?: Catalog): Promise<CatalogAudience[]> {
  const heads = await db.$queryRaw<
    { id: string; name: string; version: number; archived: boolean }[]
  >`SELECT id, name, version, "archivedAt" IS NOT NULL AS archived FROM "Audience"`;
  const changed = heads.filter(({ id, version }) => earlier?.findAudience(id)?.version !== version);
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
            members: { version: members.id, users: Number(members.users) },
          }
        : { rule: rule as unknown as RuleContent },
    ]),
  );
  // One that is in neither was deleted between the reads, which the caller notices.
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
  const tags = await loadTags(db);
  const identifierTypes = await loadIdentifierTypes(db);
  const audiences = await loadAudiences(db, earlier?.whole);
  const deletedRestricted = await db.tag.findMany({
    where: { deletedAt: { not: null }, restrictedAt: { not: null } },
    select: { id: true, key: true, restrictedAt: true },
  });
  // A change that committed between these reads would mix two states.
  if ((await readRevision(db)) !== workspace.revision) return loadCatalog(db, earlier);
  return new Catalog(workspace, tags, identifierTypes, audiences, { deletedRestricted });
}

/** What the actor may see, from inside a transaction that changes the catalog. */
export async function loadCatalogFor(
  actor: Actor,
  db: Transaction,
  earlier?: Catalog,
): Promise<Catalog> {
  return catalogFor(actor, await loadCatalog(db, earlier));
}
