import { countInEngine } from "#engine/counts/evaluate";
import { findIds } from "#engine/dictionary/ids";
import { readSet } from "#engine/layers/small/sets";
import { SetBuilder } from "#engine/rules/sets";
import type { Stores } from "#kernel/stores";
import { type Identity, type MergeList, mergeKindSchema } from "#shared/identity";
import { readSettings } from "./settings";

export async function readIdentity(stores: Stores): Promise<Identity> {
  const { db, warehouse } = stores;
  const { everyone, codeEnd } = (await stores.catalog.read()).workspace;
  const sets = new SetBuilder(everyone);
  const wanted = [sets.except(sets.absorbed, sets.erased), sets.and([sets.grouped, sets.everyone])];
  const [absorbed = 0, groups = 0] = everyone.merged
    ? await countInEngine(warehouse, wanted, codeEnd, {})
    : [];
  const orderBy = { id: "desc" } as const;
  const blocked = await db.blockedValue.findMany({ orderBy, omit: { digests: true } });
  const erased = await readSet(warehouse, everyone.erased);
  const different = (await db.differentUsers.findMany({ orderBy }))
    .map(({ low, high, ...row }) => ({ ...row, codes: [Number(low), Number(high)] }))
    .filter(({ codes }) => !codes.some((code) => erased.has(code)));
  const idOf = await findIds(
    stores.warehouse,
    different.flatMap(({ codes }) => codes),
  );
  const latest = await db.mergeReport.findFirst({
    where: { isRule: true },
    orderBy: { createdAt: "desc" },
    select: { jobId: true },
  });
  return {
    settings: await readSettings(db),
    users: everyone.users,
    absorbed,
    groups,
    blocked: blocked.map((row) => ({ ...row, createdAt: row.createdAt.toISOString() })),
    different: different.map(({ codes, ...row }) => ({
      ...row,
      ids: codes.flatMap((code) => idOf(code) ?? []).sort(),
      createdAt: row.createdAt.toISOString(),
    })),
    latestRuleJobId: latest?.jobId ?? null,
  };
}

export async function listMerges(
  { db }: Stores,
  { limit, offset }: Record<"limit" | "offset", number>,
): Promise<MergeList> {
  const rows = await db.merge.findMany({ orderBy: { batch: "desc" }, take: limit, skip: offset });
  return {
    merges: rows.map((row) => ({
      ...row,
      kind: mergeKindSchema.parse(row.kind),
      createdAt: row.createdAt.toISOString(),
      undoneAt: row.undoneAt?.toISOString() ?? null,
    })),
    total: await db.merge.count(),
  };
}
