// A test for a part of a text spells a value out letter by letter, through counts alone. So whoever may not see
// personal values may not put such a test to them, unless a saved rule has that very test already.

import { uniqBy } from "es-toolkit";
import { z } from "zod";
import { queryReader } from "#engine/event-store/query-reader";
import { eachValueOf } from "#engine/rules/conditions/event-sql";
import type { Catalog } from "#kernel/catalog/catalog";
import { rulesOf } from "#kernel/catalog/uses";
import type { Stores } from "#kernel/stores";
import { sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { lookupColumnSchema, RULE_LIMITS } from "#shared/rule";
import { TEXT_OPERATORS } from "#shared/text-tests";
import { guardValues, markOfProperty } from "./properties";
import { refuseGuardedTags } from "./tags";

const ROWS_SAMPLED = 10_000;
const VALUES_SAMPLED = 100;

const subjectSchema = z.union([
  z.object({ type: z.literal("text"), tag: z.string() }),
  z.object({ event: z.string(), property: z.string(), lookup: lookupColumnSchema.optional() }),
]);
type Subject = z.infer<typeof subjectSchema>;

/** What is tested, by a name for each test. Rules, drawings and analyses all have them, so any shape is searched. */
function findProbes(input: unknown): Map<string, Subject> {
  const probes = new Map<string, Subject>();
  const pending: [value: unknown, event?: unknown][] = [[input]];
  for (const [value, outerEvent] of pending) {
    if (typeof value !== "object" || value === null) continue;
    const event = "event" in value ? value.event : outerEvent;
    for (const inner of Object.values(value))
      if (typeof inner === "object") pending.push([inner, event]);
    const parts = TEXT_OPERATORS.map((operator) => Reflect.get(value, operator));
    if (!parts.some((part) => typeof part === "string" && part !== "")) continue;
    const { data: subject } = subjectSchema.safeParse({ ...value, event });
    const variant = ["dimensions", "caseSensitive", "asOf"].map((field) =>
      Reflect.get(value, field),
    );
    if (subject) probes.set(JSON.stringify([subject, parts, variant]), subject);
  }
  return probes;
}

const savedProbes = new WeakMap<Catalog, Map<string, Subject>>();

async function refuseSubject(stores: Stores, catalog: Catalog, subject: Subject): Promise<void> {
  if ("tag" in subject) {
    const tag = catalog.findTag(subject.tag);
    return tag && refuseGuardedTags(stores, catalog, [tag]);
  }
  const reader = queryReader(catalog);
  const { event, property, lookup } = subject;
  const rows = lookup
    ? sql`SELECT lookup_text AS value FROM ${reader.lookupColumn(lookup).cells}`
    : sql`SELECT ${eachValueOf(reader.property(event, property))} AS value FROM events
        WHERE event = ${reader.filter({ event }).key} AND value != ''`;
  const sample = await stores.warehouse.rowsOfEveryShard<{ value: string }>(
    sql`SELECT DISTINCT value FROM (${rows} LIMIT ${ROWS_SAMPLED}) LIMIT ${VALUES_SAMPLED}`,
  );
  const mark = lookup ? undefined : markOfProperty(catalog, event, property);
  guardValues(
    stores,
    lookup?.column ?? property,
    mark,
    sample.map(({ value }) => value),
  );
}

/** For a request's input, before it is parsed. */
export async function refuseProbes(stores: Stores, input: unknown): Promise<void> {
  const probes = stores.guardsPersonal ? findProbes(input) : undefined;
  if (!probes?.size) return;
  const catalog = await stores.catalog.read();
  const saved =
    savedProbes.get(catalog) ??
    findProbes([...catalog.tags, ...catalog.audiences].flatMap(rulesOf));
  savedProbes.set(catalog, saved);
  const unsaved = [...probes].flatMap(([name, subject]) => (saved.has(name) ? [] : subject));
  const subjects = uniqBy(unsaved, (subject) => JSON.stringify(subject));
  if (subjects.length > RULE_LIMITS.searches)
    throw new CorralError("rule.tooManySearches", { limit: RULE_LIMITS.searches });
  for (const subject of subjects) await refuseSubject(stores, catalog, subject);
}
