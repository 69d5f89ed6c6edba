// A stream of small writes against a plain record, as its layers are folded, merged, purged and collected.
import { beforeAll, describe, expect, test } from "vitest";
import { startErasure } from "#admin/privacy/erasure/job";
import { countRules } from "#engine/counts/count-rules";
import { countInEngine } from "#engine/counts/evaluate";
import { planRules } from "#engine/counts/plan";
import { mergeLayers } from "#engine/layers/compaction/job";
import { planMerges } from "#engine/layers/compaction/plan";
import { columnCache } from "#engine/layers/small/columns";
import { systemActor } from "#kernel/actor/actor";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { listValues } from "#library/tags/values";
import { collect } from "#main/boot/collect";
import { ALLOCATED_TABLES, FIRST_POOLED } from "#platform/warehouse/schema";
import { raw, sql, unionAll } from "#platform/warehouse/sql";
import type { RuleNode } from "#shared/rule";
import { carefully } from "../careful";
import { membersOf, type Population } from "../population";
import { randomNumbers } from "../random";
import { resultOf } from "../stores";
import { track } from "./event-workspace";

const TAGS = ["plan", "pages", "credit"];
const USERS = 9000;

export function describeSmallWrites(instances: () => { writer: Stores; reader: Stores }) {
  const population: Population = new Map();
  const random = randomNumbers(70);
  const below = (end: number) => Math.floor(random() * end);
  let writer: Stores;
  let reader: Stores;

  // Values are rare enough that many gain their first user or lose their last.
  const draw = {
    plan: () => ["free", "team", "ｆull", "😀"][below(4)],
    pages: () => Array.from({ length: below(3) }, () => `page ${below(4000)}`),
    credit: () => (below(8000) - 4000) / 4,
  };

  async function identify(ids: string[], tags = TAGS, to = writer) {
    const messages = ids.map((userId) => {
      const given = tags.map((tag) => [tag, below(8) === 0 ? null : draw[tag]()]);
      const held = given.map(([tag, value]) => [tag, [value ?? []].flat()]);
      population.set(userId, { ...population.get(userId), ...Object.fromEntries(held) });
      return { type: "identify", userId, traits: Object.fromEntries(given) };
    });
    await track(to, messages);
  }
  const anyone = (count: number) =>
    Array.from({ length: count }, () => `s${below(USERS)}`).filter((id) => !id.endsWith("77"));
  const run = (from: number, count: number) =>
    Array.from({ length: count }, (_, index) => `s${from + index}`);
  const layersOf = async (key) => (await writer.catalog.read()).requireTag(key).layers;

  async function expectExact() {
    const catalog = await reader.catalog.read();
    for (const key of TAGS) {
      const expected = {};
      for (const traits of population.values())
        for (const value of new Set(traits[key])) expected[value] = (expected[value] ?? 0) + 1;
      const { values } = await listValues(reader, { key, limit: 10_000, offset: 0 });
      expect(Object.fromEntries(values.map(({ value, count }) => [value, count]))).toEqual(
        expected,
      );
      expect(catalog.requireTag(key)).toMatchObject({
        users: membersOf(population, { type: "has", tag: key }).length,
        valueCount: values.length,
      });
    }
    const roots: RuleNode[] = [
      ...TAGS.map((tag): RuleNode => ({ type: "has", tag })),
      ...["free", "ｆull", "😀"].map(
        (value): RuleNode => ({ type: "tag", tag: "plan", in: [value] }),
      ),
      { type: "tag", tag: "pages", in: Array.from({ length: 2500 }, () => `page ${below(4000)}`) },
      { type: "range", tag: "credit", gte: -below(1000), lt: below(1000) },
    ];
    const expected = roots.map((root) => membersOf(population, root).length);
    const { toSet } = await planRules(reader, catalog, roots);
    expect(
      await countInEngine(reader.warehouse, roots.map(toSet), catalog.workspace.codeEnd, {}),
    ).toEqual(expected);
    // The writer's memory has the rows that it was handed, and another instance's those that were stored.
    for (const stores of new Set([writer, reader]))
      expect((await countRules(stores, roots)).counts).toEqual(expected);
  }

  describe("under a stream of small writes", () => {
    beforeAll(async () => {
      ({ writer, reader } = instances());
      await carefully(writer, () => identify(run(0, USERS - 500)));
      await expectExact();
    });

    test("tags keep few layers, whichever instance writes and whatever it remembers", async () => {
      for (let write = 0; write < 16; write++) {
        if (write % 5 === 4) columnCache(writer.warehouse).clear();
        const tags = write % 3 === 0 ? TAGS : [TAGS[below(3)], TAGS[below(3)]];
        await identify(anyone(1 + below(60)), tags, write % 4 === 3 ? reader : writer);
        for (const key of TAGS) expect((await layersOf(key)).length).toBeLessThan(6);
      }
      await expectExact();
    });

    test("a write for users who exist leaves everyone, and all other tags, the same", async () => {
      const before = await writer.catalog.read();
      population.get("s1").credit = [0.125];
      await track(writer, [{ type: "identify", userId: "s1", traits: { credit: 0.125 } }]);
      const after = await writer.catalog.read();

      expect(after.workspace.everyone).toEqual(before.workspace.everyone);
      expect(after.tags.filter((tag) => !before.tags.includes(tag)).map(({ key }) => key)).toEqual([
        "credit",
      ]);
      expect(after.requireTag("credit").layers[0]).toBe(before.requireTag("credit").layers[0]);
      expect(after.audiences).toBe(before.audiences);
    });

    test("closed layers are merged while the writes go on", async () => {
      for (const from of [0, 1000]) await identify(run(from, 2010));
      await identify(anyone(20));
      const catalog = await writer.catalog.read();
      const [merge] = planMerges(catalog, 2).filter(({ tags }) =>
        tags.some(({ key }) => key === "plan"),
      );
      // The first layer stays, so that the merged one has to carry the changes to its totals.
      const allocations = merge.allocations.filter((own) => own >= FIRST_POOLED);
      await identify(anyone(20));

      expect(await mergeLayers(unattended(writer), catalog, { ...merge, allocations })).toBe(true);
      await identify(anyone(50));
      expect((await layersOf("plan")).map(({ small }) => !!small).slice(0, 3)).toEqual([
        false,
        false,
        true,
      ]);
      await expectExact();
    });

    test("an erasure is purged while the writes go on, and the collector leaves only what is in use", async () => {
      const ids = [...population.keys()].filter((id) => id.endsWith("77"));
      await identify(ids.slice(0, 5));
      const { purgeJobId } = await resultOf<{ purgeJobId: string }>(
        writer,
        await startErasure(writer, systemActor, { ids }),
      );
      for (const id of ids) population.delete(id);
      for (let write = 0; write < 4; write++) await identify(anyone(30));
      await resultOf(writer, { jobId: purgeJobId });
      await identify(anyone(10), ["plan"]);
      await collect(writer, new Date(Date.now() + 30 * 86_400_000));

      await expectExact();
      const { tags, identifierTypes, workspace } = await writer.catalog.read();
      const live = [...tags, ...identifierTypes].flatMap(({ layers }) => layers);
      const inUse = [
        ...live.map(({ allocation, field }) => `${allocation}.${field}`),
        ...[...live, workspace.everyone].map(({ allocation }) => `${allocation}.0`),
      ];
      const stored = await writer.warehouse.rowsOfEveryShard<{ address: string }>(
        unionAll(
          ALLOCATED_TABLES.map(
            (table) =>
              sql`SELECT DISTINCT concat(version, '.', field) AS address FROM ${raw(table)} WHERE version >= ${FIRST_POOLED}`,
          ),
        ),
      );
      expect(stored.filter(({ address }) => !inUse.includes(address))).toEqual([]);
    });
  });
}
