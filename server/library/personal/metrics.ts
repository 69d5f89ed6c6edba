// Which properties of events a metric's query reads, as far as its text tells.

import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import type { Transaction } from "#platform/db/types";
import { metricTagDefinitionSchema } from "#shared/metric-tags";
import { type MetricDefinition, metricDefinitionSchema } from "#shared/metrics";
import { METRIC_SOURCE } from "#shared/tags";
import { foldName } from "#shared/text";

/** The query's text, folded. Without its escapes, a name in quotes reads as the property is spelt. */
export function plainQuery({ query }: MetricDefinition): string {
  return foldName(query).replace(/\\(.)/g, "$1");
}

export function propertiesIn(text: string): string[] {
  return [...text.matchAll(/properties\s*\[\s*'([^']*)'/g)].map(([, name = ""]) => name);
}

/** The properties behind each alias, as in `properties['phone'] AS item`. */
export function readAliases(text: string): Map<string, string[]> {
  // Expressions and their aliases take turns.
  const pieces = text.split(/\bas\s+["`]?([\p{L}\p{N}_]+)/u);
  const aliases = new Map<string, string[]>();
  for (let index = 0; index + 1 < pieces.length; index += 2) {
    const [expression = "", alias = ""] = pieces.slice(index, index + 2);
    aliases.set(alias, [...(aliases.get(alias) ?? []), ...propertiesIn(expression)]);
  }
  return aliases;
}

/** The folded names of the properties that admins marked in this way, among the metric's events. */
export function findMarked(
  { workspace }: Catalog,
  { events }: MetricDefinition,
  mark: boolean,
): string[] {
  return [...workspace.events.names.values()]
    .filter(({ key }) => events.length === 0 || events.map(foldName).includes(key))
    .flatMap(({ personal }) => personal.filter(({ isPersonal }) => isPersonal === mark))
    .map(({ key }) => key);
}

/** A property that the query names and that an admin has marked as personal, if there is one. */
export function findNamedPersonal(
  catalog: Catalog,
  definition: MetricDefinition,
): string | undefined {
  const query = plainQuery(definition);
  return findMarked(catalog, definition, true).find((name) => query.includes(`'${name}'`));
}

interface MetricOrigin {
  readonly isMarked: boolean;
  /** The column's name, and those of the properties behind it. */
  readonly names: readonly string[];
}

/** For those of the tags that repeat a metric's column, by the tag's ID. */
export async function readMetricOrigins(
  db: Transaction,
  catalog: Catalog,
  tags: readonly CatalogTag[],
): Promise<Map<number, MetricOrigin>> {
  const origins = new Map<number, MetricOrigin>();
  const ids = tags.flatMap(({ id, source }) => (source.type === METRIC_SOURCE ? id : []));
  if (ids.length === 0) return origins;
  const metrics = await db.metric.findMany({ select: { id: true, definition: true } });
  for (const recipe of await db.recipe.findMany({ where: { tagId: { in: ids } } })) {
    const { metric, column } = metricTagDefinitionSchema.parse(recipe.definition);
    const row = metrics.find(({ id }) => id === metric);
    if (!row) continue;
    const definition = metricDefinitionSchema.parse(row.definition);
    origins.set(recipe.tagId, {
      isMarked: findNamedPersonal(catalog, definition) !== undefined,
      names: [column, ...(readAliases(plainQuery(definition)).get(foldName(column)) ?? [])],
    });
  }
  return origins;
}
