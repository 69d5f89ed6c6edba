import type { Transaction } from "../db/types";
import type { RuleContent } from "../shared/rule";
import { tagSchema } from "../shared/tags";
import {
  Catalog,
  type CatalogIdentifierType,
  type CatalogTag,
  type CatalogWorkspace,
  type IdentifierForm,
  type Layer,
} from "./catalog";
import { layerLayoutSchema } from "./layout";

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
  const rows = await db.tag.findMany({ orderBy: { id: "asc" }, include: { layers: LIVE_LAYERS } });
  return rows.map((row) => ({
    ...tagSchema.parse({ ...row, users: Number(row.users), loadedAt: row.loadedAt.toISOString() }),
    id: row.id,
    caseSensitive: row.caseSensitive,
    layers: row.layers.map((layer) => ({
      ...toLayer(layer),
      layout: layerLayoutSchema.parse(layer.layout),
    })),
  }));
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

export async function readRevision(db: Transaction): Promise<number> {
  return (await db.workspace.findFirstOrThrow({ select: { revision: true } })).revision;
}

export async function loadCatalog(db: Transaction): Promise<Catalog> {
  const workspace = await loadWorkspace(db);
  const tags = await loadTags(db);
  const identifierTypes = await loadIdentifierTypes(db);
  const audiences = await db.audience.findMany({
    select: { id: true, name: true, version: true, rule: true },
  });
  // A change that committed between these reads would mix two states.
  if ((await readRevision(db)) !== workspace.revision) return loadCatalog(db);
  return new Catalog(
    workspace,
    tags,
    identifierTypes,
    audiences.map((audience) => ({ ...audience, rule: audience.rule as unknown as RuleContent })),
  );
}
