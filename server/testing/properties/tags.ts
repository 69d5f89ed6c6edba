// Random tags and rules on them, against the interpreter, as the stored layers change.
import { hash } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { startErasure } from "#admin/privacy/erasure/job";
import { editWorkspace } from "#admin/workspace/settings";
import { countInMemory } from "#engine/counts/count-in-memory";
import { countRule } from "#engine/counts/count-rules";
import { countInEngine } from "#engine/counts/evaluate";
import { planRules } from "#engine/counts/plan";
import { startCompaction } from "#engine/layers/compaction/job";
import { isVeryLarge } from "#engine/rules/levels";
import { inDependencyOrder } from "#engine/rules/sets";
import { measureOverlap, saveRegion } from "#insight/overlap/overlap";
import { reportTgi } from "#insight/tgi/tgi";
import { systemActor } from "#kernel/actor/actor";
import type { Stores } from "#kernel/stores";
import { deleteAudience } from "#library/audiences/delete";
import { saveAudience } from "#library/audiences/save";
import { listValues } from "#library/tags/values";
import { explainMembership } from "#library/users/explain";
import { lookUpMemberships } from "#library/users/memberships/look-up";
import { readProfile } from "#library/users/profile";
import { searchUsers } from "#library/users/search";
import { collect } from "#main/boot/collect";
import { childrenOf, nodesOf, type RuleNode } from "#shared/rule";
import { carefully } from "../careful";
import { packageLines } from "../packages";
import { crowdOf, isMember, membersOf, type Population, userIds } from "../population";
import { firstTelling } from "../random";
import { resultOf } from "../stores";
import { importRandomUsers, randomRules } from "./random-tags";

const ERASED = userIds(5, 1600, 11);

/** Node writes a layer of a few hundred users unless it `isCareful`, so each kind comes to lie on the other. */
const STAGES = [
  { name: "after one import", stream: 1, imports: [{ ids: userIds(0, 1200) }] },
  {
    name: "after updates that change, clear and add users",
    stream: 2,
    imports: [
      { ids: userIds(600, 1400, 3), isCareful: true },
      { ids: userIds(0, 1500, 7), tags: ["score", "likes", "colour"] },
      { ids: userIds(0, 1500, 7), tags: ["score", "seen"] },
    ],
  },
  {
    name: "after compacting small updates, leaving the large layers, and erasing users",
    stream: 4,
    imports: [
      { ids: userIds(0, 1600, 97) },
      { ids: userIds(0, 1600, 89), isCareful: true },
      { ids: userIds(0, 1600, 83) },
    ],
    thenCompact: true,
    thenErase: ERASED,
  },
  {
    name: "after replacing some tags and collecting the old versions",
    stream: 3,
    imports: [
      {
        ids: userIds(100, 900).filter((id) => !ERASED.includes(id)),
        tags: ["shop", "seen", "level"],
        replace: true,
      },
    ],
    thenCollect: true,
  },
];

export function describeTags(
  instances: () => { writer: Stores; reader: Stores },
  population: Population,
  rulesPerEvaluator: number,
) {
  const audiences: Record<string, RuleNode> = {};
  let writer: Stores;
  let stores: Stores;

  beforeAll(async () => {
    ({ writer, reader: stores } = instances());
    await editWorkspace(writer, systemActor, { timeZone: "UTC" });
  });

  const count = async (root) => (await countRule(stores, { version: 1, root })).count;

  async function save(name, root) {
    audiences[name] = root;
    await saveAudience(writer, systemActor, { name, rule: { version: 1, root } });
  }

  function tally(ids, tag) {
    const counts = {};
    for (const id of ids) {
      for (const value of new Set(population.get(id)[tag]))
        counts[value] = (counts[value] ?? 0) + 1;
    }
    return counts;
  }

  describe.each(STAGES)("$name", ({ stream, imports, thenCompact, thenErase, thenCollect }) => {
    beforeAll(async () => {
      for (const [index, { isCareful, ...options }] of imports.entries()) {
        const load = () =>
          importRandomUsers(writer, population, { ...options, stream: stream * 10 + index });
        await (isCareful ? carefully(writer, load) : load());
      }
      if (thenCompact) {
        const job = await startCompaction(writer, systemActor);
        const { layersRemoved } = await resultOf<{ layersRemoved: number }>(writer, job);
        expect(layersRemoved).toBeGreaterThan(5);
      }
      if (thenErase) {
        await resultOf(writer, await startErasure(writer, systemActor, { ids: thenErase }));
        for (const id of thenErase) population.delete(id);
      }
      if (thenCollect) await collect(writer, new Date(Date.now() + 3_600_000));
      await save("low", { type: "range", tag: "score", lt: 20 });
      await save("not low", { type: "not", child: { type: "audience", audience: "low" } });
    });

    test.each([
      ["by SQL", 0],
      ["from a memory so small that it keeps evicting", 400_000],
      ["from a roomy memory", 2 ** 28],
    ])("every node of a random rule has the interpreter's count, %s", async (_, capacity) => {
      await stores.memory.residence.reset(capacity);
      const size = (node) => membersOf(population, node, audiences).length;
      const isPartial = (root) => size(root) > 0 && size(root) < population.size;
      const roots = firstTelling(
        stream + capacity,
        (own) => randomRules(rulesPerEvaluator, own, ["low", "not low"]),
        (drawn) => drawn.filter(isPartial).length > rulesPerEvaluator / 2,
      );
      let partial = 0;
      for (const root of roots) {
        const named = nodesOf(root).filter(({ id }) => id);
        expect(await countRule(stores, { version: 1, root }), JSON.stringify(root)).toMatchObject({
          count: size(root),
          everyone: population.size,
          nodes: Object.fromEntries(named.map((node) => [node.id, size(node)])),
        });
        if (isPartial(root)) partial++;
        expect(stores.memory.residence.usage.usedBytes).toBeLessThanOrEqual(capacity);
      }
      expect(partial).toBeGreaterThan(rulesPerEvaluator / 2);
    });

    test.runIf(thenErase)(
      "so has every node in a rule so large that its sets become rows",
      async () => {
        const roots = firstTelling(
          stream + 600,
          (own) => [...randomRules(400, own, ["low", "not low"]), ...randomRules(10, own + 1)],
          (drawn) => drawn.flatMap(nodesOf).length > 3500,
        );
        const nodes = roots.flatMap(nodesOf);
        const catalog = await stores.catalog.read();
        const sets = nodes.map((await planRules(stores, catalog, roots)).toSet);
        expect(isVeryLarge(inDependencyOrder(sets))).toBe(true);
        expect(await countInEngine(stores.warehouse, sets, catalog.workspace.codeEnd, {})).toEqual(
          nodes.map((node) => membersOf(population, node, audiences).length),
        );
      },
    );

    test("memory alone has the count of every node, named or not", async () => {
      const roots = randomRules(rulesPerEvaluator, stream + 700, ["low", "not low"]);
      const catalog = await stores.catalog.read();
      const { toSet } = await planRules(stores, catalog, roots);
      // Asked about alone, a root's inner sets are not built in full.
      for (const nodes of [roots, roots.flatMap(nodesOf)]) {
        expect(await countInMemory(stores, catalog, nodes.map(toSet), {}, "none")).toEqual(
          nodes.map((node) => membersOf(population, node, audiences).length),
        );
      }
    });

    test("swapping one condition after another keeps the counts exact", async () => {
      const conditions = randomRules(9, stream + 300).map((node, index) => ({
        ...node,
        id: `condition ${index}`,
      }));
      for (const type of ["and", "or"]) {
        const children = conditions.slice(0, 4);
        for (const [step, next] of conditions.slice(4).entries()) {
          children[step % 4] = next;
          expect(await count({ type, children })).toBe(
            membersOf(population, { type, children }).length,
          );
        }
      }
    });

    test("De Morgan's laws hold", async () => {
      const not = (child) => ({ type: "not", child });
      const rules = randomRules(8, stream + 100, ["low"]);
      for (const children of [rules.slice(0, 2), rules.slice(2, 5), rules.slice(5)]) {
        expect(await count(not({ type: "and", children }))).toBe(
          await count({ type: "or", children: children.map(not) }),
        );
        expect(await count(not({ type: "or", children }))).toBe(
          await count({ type: "and", children: children.map(not) }),
        );
      }
    });

    test("the regions of an overlap are the interpreter's, and so is one that is saved", async () => {
      const rules = [...randomRules(3, stream + 500, ["low"]), audiences.low];
      const names = rules.map((_, index) => `side ${index}`);
      for (const [index, name] of names.entries()) await save(name, rules[index]);
      const expected = {};
      const crowd = crowdOf(population);
      for (const traits of population.values()) {
        const region = [...rules.keys()].filter((index) =>
          isMember(rules[index], traits, audiences, crowd),
        );
        if (region.length > 0) expected[region] = (expected[region] ?? 0) + 1;
      }
      const { regions, matrix } = await measureOverlap(stores, { audiences: names });
      expect(Object.fromEntries(regions.map((region) => [region.audiences, region.count]))).toEqual(
        expected,
      );
      expect(matrix[0][3]).toBe(
        membersOf(population, { type: "and", children: [rules[0], rules[3]] }, audiences).length,
      );

      const inside = regions[0].audiences.map((index) => names[index]);
      const outside = names.filter((name) => !inside.includes(name));
      const saved = await saveRegion(writer, systemActor, { name: "region", inside, outside });
      expect(saved.count).toBe(regions[0].count);
      await deleteAudience(writer, systemActor, saved.id);
    });

    test("a package holds exactly the interpreter's members", async () => {
      for (const root of randomRules(4, stream + 200, ["not low"])) {
        await save("random", root);
        const { lines } = await packageLines(stores, { audience: "random" });
        expect(lines.sort()).toEqual(membersOf(population, root, audiences).sort());
      }
    });

    test("a user's values, audiences and reasons are the interpreter's", async () => {
      const rules = randomRules(12, stream + 400, ["low", "not low"]);
      for (const [index, root] of rules.entries()) await save(`rule ${index}`, root);
      const crowd = crowdOf(population);
      const depthFirst = (node) => [node, ...childrenOf(node).flatMap(depthFirst)];

      for (const [index, id] of [...population.keys()].filter((_, n) => n % 59 === 0).entries()) {
        const traits = population.get(id);
        const holds = (node) => isMember(node, traits, audiences, crowd);
        const profile = await readProfile(stores, systemActor, id);
        expect(
          Object.fromEntries(
            profile.tags.map(({ key, values }) => [key, new Set(values.map(({ value }) => value))]),
          ),
        ).toEqual(
          Object.fromEntries(
            Object.entries(traits)
              .filter(([, values]) => values.length > 0)
              .map(([key, values]) => [key, new Set(values.map(String))]),
          ),
        );
        expect(new Set(profile.audiences.map(({ name }) => name))).toEqual(
          new Set(Object.keys(audiences).filter((name) => holds(audiences[name]))),
        );
        const audience = `rule ${index % rules.length}`;
        const { nodes } = await explainMembership(stores, systemActor, { id, audience });
        expect(nodes.map(({ matches }) => matches)).toEqual(
          depthFirst(audiences[audience]).map(holds),
        );
      }
      const ids = [...userIds(0, 1600, 5), "stranger"];
      const catalog = await stores.catalog.read();
      const { results } = await lookUpMemberships(stores, { ids, type: "user" });
      expect(
        results.map((result) =>
          result.audiences.map((id) => catalog.requireAudience(id).name).sort(),
        ),
      ).toEqual(
        ids.map((id) =>
          Object.keys(audiences)
            .filter(
              (name) =>
                population.has(id) &&
                isMember(audiences[name], population.get(id), audiences, crowd),
            )
            .sort(),
        ),
      );
      const found = await searchUsers(stores, systemActor, { text: hash("md5", "u1100") });
      expect(found.users).toEqual([{ id: "u1100", matches: [{ type: "user", form: "md5" }] }]);
    });

    const TALLIED = ["colour", "shop", "likes", "score", "seen", "vip"];

    test.each(TALLIED)("the values of %s are counted exactly", async (key) => {
      const everyone = [...population.keys()];
      const { values } = await listValues(stores, { key, limit: 10_000, offset: 0 });
      expect(Object.fromEntries(values.map(({ value, count }) => [value, count]))).toEqual(
        tally(everyone, key),
      );
      expect((await stores.catalog.read()).findTag(key)).toMatchObject({
        users: membersOf(population, { type: "has", tag: key }).length,
        valueCount: values.length,
      });
    });

    test.each([
      ["by SQL", 0],
      ["from memory", 2 ** 28],
    ])("so they are in an audience, %s", async (_, capacity) => {
      await stores.memory.residence.reset(capacity);
      const { rows } = await reportTgi(stores, { audiences: ["low"], tags: TALLIED });
      for (const key of TALLIED) {
        const counted = (field) =>
          Object.fromEntries(
            rows
              .filter((row) => row.tag === key && row[field])
              .map((row) => [row.value, row[field]]),
          );
        expect(counted("count")).toEqual(tally(membersOf(population, audiences.low), key));
        expect(counted("baselineCount")).toEqual(tally([...population.keys()], key));
      }
    });
  });
}
