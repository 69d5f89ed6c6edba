// A query can carry an event's properties into rows that every role reads, so they are guarded there too.

import { maskStray } from "#kernel/masking/mask";
import { subjectOf } from "#kernel/masking/names";
import type { Stores } from "#kernel/stores";
import {
  findMarked,
  findNamedPersonal,
  plainQuery,
  propertiesIn,
  readAliases,
} from "#library/personal/metrics";
import { guardValues } from "#library/personal/properties";
import { CorralError } from "#shared/errors";
import type { MetricDefinition, MetricResult, MetricRow } from "#shared/metrics";
import { foldName } from "#shared/text";

interface Text {
  /** Its column, or its key in a map. */
  readonly name: string;
  readonly text: string;
  readonly isInMap: boolean;
}

/** A smaller number is taken for a count or a score, whatever its column is called. */
const LEAST_PHONE_NUMBER = 10_000_000;

function textsIn(name: string, cell: unknown, isInMap = false): Text[] {
  if (typeof cell === "string") return [{ name, text: cell, isInMap }];
  if (typeof cell === "number" && cell >= LEAST_PHONE_NUMBER && subjectOf([name]) === "person") {
    return [{ name, text: String(cell), isInMap }];
  }
  if (typeof cell !== "object" || cell === null) return [];
  if (Array.isArray(cell)) return cell.flatMap((item) => textsIn(name, item, isInMap));
  return Object.entries(cell).flatMap(([key, item]) => [
    { name, text: key, isInMap },
    ...textsIn(key, item, true),
  ]);
}

function groupByName(texts: readonly Text[]): Map<string, Text[]> {
  const groups = new Map(texts.map(({ name }): [string, Text[]] => [name, []]));
  for (const text of texts) groups.get(text.name)?.push(text);
  return groups;
}

function maskStraysIn(cell: unknown): unknown {
  if (typeof cell === "string") return maskStray(cell);
  if (typeof cell !== "object" || cell === null) return cell;
  if (Array.isArray(cell)) return cell.map(maskStraysIn);
  return Object.fromEntries(
    Object.entries(cell).map(([key, item]) => [maskStray(key), maskStraysIn(item)]),
  );
}

/** The keys of features are the users that were asked for, so they are not judged. */
export async function guardRows(
  stores: Stores,
  definition: MetricDefinition,
  { key }: MetricResult,
  rows: MetricRow[],
): Promise<MetricRow[]> {
  if (!stores.guardsPersonal) return rows;
  const catalog = await stores.catalog.read();
  const query = plainQuery(definition);
  const personal = findMarked(catalog, definition, true);
  const ordinary = findMarked(catalog, definition, false);
  const marked = findNamedPersonal(catalog, definition);
  if (marked !== undefined) throw new CorralError("personal.guarded", { name: marked });
  const named = propertiesIn(query);
  if (named.length > 0 && named.every((name) => ordinary.includes(name))) return rows;

  const { engagement, perUser } = definition;
  const keyName = engagement?.lookup?.column ?? engagement?.property ?? key.name;
  const texts = rows.flatMap((row) => [
    ...(perUser ? [] : textsIn(keyName, row.key)),
    ...Object.entries(row.values).flatMap(([name, cell]) => textsIn(name, cell)),
  ]);
  const aliases = readAliases(query);
  for (const [name, own] of groupByName(texts)) {
    const behind = aliases.get(foldName(name)) ?? [];
    if (behind.length > 0 && behind.every((each) => ordinary.includes(each))) continue;
    // A query can select the whole map of properties without naming any.
    const isMarked = personal.includes(foldName(name)) && own.some(({ isInMap }) => isInMap);
    const values = own.map(({ text }) => text);
    guardValues(stores, name, isMarked || undefined, values, behind);
  }
  return rows.map((row) => ({
    ...row,
    key: perUser ? row.key : maskStray(row.key),
    values: Object.fromEntries(
      Object.entries(row.values).map(([name, cell]) => [name, maskStraysIn(cell)]),
    ),
  }));
}
