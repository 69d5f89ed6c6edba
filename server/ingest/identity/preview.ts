// A dry run writes all that the merge would, counts on it as if it were published, and throws it away.
import { partition, sortBy } from "es-toolkit";
import { measureAudiences } from "#engine/counts/count";
import { foresee } from "#engine/layers/outcome";
import { Catalog, type CatalogAudience, type Layer } from "#kernel/catalog/catalog";
import { mergedSetsOf } from "#kernel/catalog/grouping";
import { rulesOf, usesOfRule, withDependants } from "#kernel/catalog/uses";
import { sql } from "#platform/warehouse/sql";
import type { MergeReport } from "#shared/identity";
import { isWorkedOut } from "#shared/tags";
import { isFieldOf } from "../publishing/parts/own-table";
import { combinationOf } from "../publishing/parts/write-combined";
import { publicationOf, type Written } from "./regroup";
import { joinedIn } from "./report";

async function asIfPublished(written: Written): Promise<Catalog> {
  const { bench, batch, grouping, mirror, newLayer } = written;
  const outcome = await foresee(bench, bench.catalog, publicationOf(written, { newLayer }));
  const { workspace, tags, identifierTypes, audiences, secrets } = bench.catalog;
  // No published state has a negative revision, so nothing that is cached under this one can be mistaken for it.
  const revision = -batch.number;
  const pretended = {
    absorbed: grouping.absorbed,
    parts: grouping.parts,
    mirror,
    batch: batch.number,
    revision,
    policies: {},
  };
  const { events } = workspace;
  const layerOf = (field: number): Layer => ({
    allocation: newLayer.allocation,
    field,
    touched: newLayer.users,
  });
  return new Catalog(
    {
      ...workspace,
      revision,
      grouping: pretended,
      everyone: {
        ...workspace.everyone,
        ...outcome.everyone,
        hasShrunk: true,
        merged: mergedSetsOf(pretended),
      },
      everyoneStamp: String(revision),
      events: {
        ...events,
        hidden: events.hidden.filter((number) => number !== batch.number),
        names: new Map([...events.names].map(([key, name]) => [key, { ...name, revision }])),
      },
    },
    tags.map((tag) => {
      const own = outcome.tags.find(({ incoming }) => incoming.name === tag.key);
      return own
        ? { ...tag, layers: own.layers, users: own.users, valueCount: own.valueCount }
        : tag;
    }),
    identifierTypes.map((type) => {
      const own = newLayer.identifiers.find((each) => each.type.id === type.id);
      return own ? { ...type, layers: [...type.layers, layerOf(own.field)] } : type;
    }),
    audiences,
    { deletedRestricted: secrets.deletedRestricted },
  );
}

export function hasRulesOnEvents({ tags, audiences }: Catalog): boolean {
  return [...tags, ...audiences]
    .flatMap(rulesOf)
    .some((rule) => usesOfRule(rule).eventKeys.length > 0);
}

export async function foreseeAudiences(written: Written): Promise<MergeReport["audiences"]> {
  const { stores, catalog, signal } = written.bench;
  const audiences = catalog.audiences.filter(({ archived }) => !archived);
  if (audiences.length === 0) return [];
  // Only a real merge works these tags out again, so a count on their present values would be wrong.
  const unknown = withDependants(
    catalog,
    catalog.tags.filter(({ source }) => isWorkedOut(source)),
  );
  const [foreseeable, others] = partition(audiences, (audience) => !unknown.has(audience));
  async function count(
    state: Catalog,
    wanted: CatalogAudience[],
  ): Promise<Map<string, number | null>> {
    const counts = new Map<string, number | null>();
    const options = { signal, isOnShards: state !== catalog };
    for await (const some of measureAudiences(stores, state, wanted, options))
      for (const { audience, count: size } of some) counts.set(audience.id, size);
    return counts;
  }
  const now = await count(catalog, audiences);
  const then = await count(await asIfPublished(written), foreseeable);
  const changing = foreseeable
    .flatMap(({ id, name }) => {
      const [before, after] = [now.get(id) ?? null, then.get(id) ?? null];
      return before === null || after === null || before === after
        ? []
        : { id, name, before, after };
    })
    .sort(
      (left, right) => Math.abs(right.after - right.before) - Math.abs(left.after - left.before),
    );
  const unforeseen = others.flatMap(({ id, name }) => {
    const before = now.get(id) ?? null;
    return before === null ? [] : { id, name, before, after: null };
  });
  return [...changing, ...sortBy(unforeseen, ["name"])];
}

export async function findDisagreements(written: Written): Promise<MergeReport["disagreements"]> {
  const { bench, fields, combined } = written;
  const rows = await bench.rows<{ field: number; groups: number }>(sql`
    SELECT field, uniqExact(code) AS groups FROM (
      SELECT code, field FROM (
        SELECT code, field, cell.2 AS key, cityHash64(cell.1, cell.2) AS value FROM ${combined.ranked} ARRAY JOIN cells AS cell
        WHERE ${isFieldOf(fields.policies, ({ multiple }) => !multiple)} AND code IN (SELECT person FROM ${joinedIn(written)}))
      GROUP BY code, field, ${combinationOf(fields.policies)} HAVING min(value) != max(value))
    GROUP BY field ORDER BY groups DESC, field`);
  return rows.flatMap(({ field, groups }) => {
    const tag = fields.tags.find((own) => own.field === field);
    return tag ? { key: tag.key, name: tag.name, groups } : [];
  });
}
