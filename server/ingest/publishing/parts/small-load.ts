// A small load says what some parts have of their own. Its layer must give their persons the combined values.
import { type Batch, withBatch } from "#engine/event-store/batches";
import type { PartsChange } from "#engine/layers/outcome";
import type { HeldValue, Holder } from "#engine/layers/small/columns";
import { type Own, OwnValues, toCells } from "#engine/layers/small/own-values";
import type { SmallLoad } from "#engine/layers/small/write";
import { type Persons, readPersons } from "#engine/persons/persons";
import type { Catalog } from "#kernel/catalog/catalog";
import type { WriteContext } from "#kernel/jobs/context";
import { insertRows } from "#platform/warehouse/insert";
import { raw } from "#platform/warehouse/sql";
import { areSame, combine, inOrderOfPrecedence, needsSeveral } from "./combine";
import { type Policy, policyOfTag, policyOfType, reserveTagIds, takesNewest } from "./policies";

type Given = ReadonlyMap<number, readonly HeldValue[]>;

/** Works out one field after another, and gathers the rows of `own_values` that change. */
class Combiner {
  readonly rows: object[] = [];

  constructor(
    private readonly persons: Persons,
    private readonly own: OwnValues,
    private readonly batch: Batch,
    private readonly isTracked: boolean,
  ) {}

  field(
    policy: Policy,
    holder: Holder | undefined,
    given: Given,
    renewed?: ReadonlySet<number>,
  ): Given {
    const { persons, own } = this;
    const before = own.reader(holder);
    const changes = new Map<number, Own>();
    const combined = new Map<number, readonly HeldValue[]>();
    for (const [code, values] of given) {
      const whileMerged = persons.has(code);
      if (!whileMerged) combined.set(code, values);
      if (!whileMerged && !policy.takesNewest) continue;
      const isCleared = this.isTracked && values.length === 0;
      if (areSame(policy, before(code), values) && !renewed?.has(code)) continue;
      const row = { code, changed: this.batch.number, whileMerged, isCleared };
      const cells = whileMerged ? toCells(values) : [];
      this.rows.push({ ...row, batch: this.batch.number, owner: policy.owner, cells });
      if (whileMerged) changes.set(code, { ...row, values });
    }
    for (const person of new Set([...changes.keys()].map((code) => persons.personOf(code)))) {
      const parts = persons
        .partsOf(person)
        .map((code) => changes.get(code) ?? own.rowOf(holder, code));
      combined.set(person, combine(policy, inOrderOfPrecedence(policy, person, parts)));
    }
    return combined;
  }
}

/** Hands `publish` the load as its layer is to have it. The load must not concern all persons. */
export async function withSmallParts<Result>(
  { stores, signal }: WriteContext,
  { whole: catalog }: Catalog,
  load: SmallLoad,
  isTracked: boolean,
  publish: (load: SmallLoad, parts?: PartsChange) => Promise<Result>,
): Promise<Result> {
  const { db, warehouse } = stores;
  const persons = await readPersons(warehouse, catalog.workspace);
  const parts = load.codes.filter((code) => persons.has(code));
  const timed = load.tags.filter((tag) => takesNewest(catalog, tag));
  if (parts.length + timed.length === 0) return publish(load);
  const codes = [...new Set(load.codes.map((code) => persons.personOf(code)))];
  if (load.tags.length + load.identifiers.length === 0) return publish({ ...load, codes });

  const existing = (tags: SmallLoad["tags"]): Holder[] =>
    tags.flatMap(({ name }) => catalog.findTag(name) ?? []);
  const types = load.identifiers.map(({ type }) => catalog.requireIdentifierType(type.key));
  const own = new OwnValues(stores, catalog, load.held);
  await own.read([...existing(load.tags), ...types], parts);
  await own.read(existing(timed), load.codes);
  const tagIds = await reserveTagIds(db, catalog, load.tags);

  return withBatch(stores, "import", signal, async (batch) => {
    const combiner = new Combiner(persons, own, batch, isTracked);
    const tags = load.tags.map((tag) => {
      const policy = policyOfTag(catalog, tag, false, tagIds);
      const given = combiner.field(policy, catalog.findTag(tag.name), tag.given, tag.renewed);
      const hasSeveral = (): boolean =>
        [...given.values()].some((all) => needsSeveral(policy, all));
      return { ...tag, given, multiple: tag.multiple || (!policy.multiple && hasSeveral()) };
    });
    const identifiers = load.identifiers.map(({ type, given }, index) => ({
      type,
      given: combiner.field(policyOfType(type), types[index], given),
    }));
    await insertRows(warehouse.home, warehouse.spread(raw("own_values")), combiner.rows, {
      signal,
    });
    return publish({ ...load, codes, tags, identifiers }, { batch, tagIds });
  });
}
