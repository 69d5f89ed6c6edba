// Rules on past days, against a copy of the population at the end of each, however its tags were written.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startErasure } from "#admin/privacy/erasure/job";
import { countRule } from "#engine/counts/count-rules";
import { startCompaction } from "#engine/layers/compaction/job";
import { backdateHistory } from "#engine/layers/history/backdate";
import { tendHistory } from "#engine/layers/history/upkeep";
import { systemActor } from "#kernel/actor/actor";
import { unattended } from "#kernel/jobs/context";
import type { Stores } from "#kernel/stores";
import { deleteAudience } from "#library/audiences/delete";
import { saveAudience } from "#library/audiences/save";
import { setHistory } from "#library/tags/history";
import { explainMembership } from "#library/users/explain";
import { lookUpMemberships } from "#library/users/memberships/look-up";
import { readProfile } from "#library/users/profile";
import { collect } from "#main/boot/collect";
import { carefully } from "../careful";
import { packageLines } from "../packages";
import { membersOf, type Population, userIds } from "../population";
import { resultOf } from "../stores";
import { track } from "./event-workspace";
import { importRandomUsers, randomRules } from "./random-tags";

const KEPT = ["colour", "likes", "score"];
const DAYS = 5;
const [BY_SQL, FROM_MEMORY] = [0, 2 ** 28];

/** The interpreter knows a past value as that of a tag of its own, such as `colour@3`. */
const pastKey = (tag: string, daysAgo: number) => `${tag}@${daysAgo}`;
const rewrite = (root, change) =>
  JSON.parse(JSON.stringify(root), (_, value) => (value?.type ? change(value) : value));
const forInterpreter = (root) =>
  rewrite(root, (node) =>
    node.asOf ? { ...node, tag: pastKey(node.tag, node.asOf.daysAgo) } : node,
  );

export function describeHistory(
  instances: () => { writer: Stores; reader: Stores },
  population: Population,
) {
  describe("with a history", () => {
    let writer: Stores;
    let stores: Stores;
    const closings: Population[] = [];

    function members(root) {
      const known = [...population].map(([id, traits]) => {
        const past = closings.flatMap((closing, index) =>
          KEPT.map((tag) => [pastKey(tag, index + 1), closing.get(id)?.[tag]]),
        );
        return [id, { ...traits, ...Object.fromEntries(past) }] as const;
      });
      return membersOf(new Map(known), forInterpreter(root));
    }

    async function endDay() {
      closings.unshift(structuredClone(population));
      for (const key of KEPT) await backdateHistory(writer, key, 1);
    }

    const some = (step: number) => [...population.keys()].filter((_, index) => index % step === 0);
    const load = (ids: string[], stream: number, options = {}) =>
      importRandomUsers(writer, population, { ids, stream, tags: KEPT, ...options });

    async function identify(ids: string[], traits: object) {
      await track(
        writer,
        ids.map((userId) => ({ type: "identify", userId, traits })),
      );
      for (const [key, value] of Object.entries(traits))
        for (const id of ids) population.get(id)[key] = value === null ? [] : [value].flat();
    }

    beforeAll(async () => {
      ({ writer, reader: stores } = instances());
      for (const key of KEPT) await setHistory(writer, systemActor, { key, days: 30 });
      await identify(some(50), { colour: "green" });
      await endDay();
      await carefully(writer, () => load([...some(4), ...userIds(1700, 1730)], 81));
      await identify(some(9), { colour: "Red", likes: ["topic 1"] });
      await endDay();
      await resultOf(writer, await startCompaction(writer, systemActor));
      await endDay();
      await load([...population.keys()].slice(150), 82, {
        tags: ["colour", "likes"],
        replace: true,
      });
      await identify(some(6), { colour: null });
      await endDay();
      await load(some(13), 83);
      await endDay();
      await identify(some(15), { colour: "蓝色" });
    });

    afterAll(async () => {
      for (const key of KEPT) await setHistory(writer, systemActor, { key, days: null });
    });

    async function expectCounts(stream: number, capacities: number[]) {
      let turn = stream;
      const eachDay = [...closings.keys()].flatMap((index) =>
        [
          { type: "tag", tag: "colour", in: ["red", "green"] },
          { type: "text", tag: "likes", contains: "c 1" },
          { type: "range", tag: "score", gte: 3.25 },
          { type: "has", tag: "likes" },
        ].map((node) => ({ ...node, asOf: { daysAgo: index + 1 } })),
      );
      const random = randomRules(6, stream).map((root) =>
        rewrite(root, (node) =>
          KEPT.includes(node.tag) && node.type !== "sharing"
            ? { ...node, asOf: { daysAgo: 1 + (turn++ % DAYS) } }
            : node,
        ),
      );
      const children = eachDay.map((node, index) => ({ ...node, id: `day ${index}` }));
      const sizes = Object.fromEntries(children.map((node) => [node.id, members(node).length]));
      expect(new Set(Object.values(sizes)).size).toBeGreaterThan(10);
      for (const capacity of capacities) {
        await stores.memory.residence.reset(capacity);
        const count = (root) => countRule(stores, { version: 1, root });
        expect((await count({ type: "or", children })).nodes).toEqual(sizes);
        for (const root of random)
          expect((await count(root)).count, JSON.stringify(root)).toBe(members(root).length);
      }
    }

    const collectAll = () => collect(writer, new Date(Date.now() + 3_600_000));

    test("a past day has the values that it closed with, before its changes are worked out", async () => {
      await collectAll();
      await expectCounts(84, [BY_SQL]);
    });

    test("and afterwards, when only the users who changed are kept", async () => {
      await tendHistory(unattended(writer));
      await collectAll();
      await expectCounts(85, [BY_SQL, FROM_MEMORY]);
      const { past } = (await stores.catalog.read()).requireTag("colour");
      const changedOn = (daysAgo: number) =>
        [...population.keys()].filter((id) => {
          const [after, before] = closings.slice(daysAgo - 1).map((own) => own.get(id)?.colour);
          return String(after ?? "") !== String(before ?? "");
        }).length;
      expect(
        past.days.flatMap(({ isWhole, layers }) => (isWhole ? [] : layers[0].touched)),
      ).toEqual([4, 2, 1].map(changedOn));
    });

    test("and without those who are erased, at once and after the purge", async () => {
      const ids = some(23);
      const erasure = await startErasure(writer, systemActor, { ids });
      const { purgeJobId } = await resultOf<{ purgeJobId: string }>(writer, erasure);
      for (const id of ids) population.delete(id);
      const root = { type: "has" as const, tag: "colour", asOf: { daysAgo: 4 } };
      expect((await countRule(stores, { version: 1, root })).count).toBe(members(root).length);
      await resultOf(writer, { jobId: purgeJobId });
      await collectAll();
      await expectCounts(86, [FROM_MEMORY]);
    });

    test("a package, a look-up, a profile and its reasons agree on who moved", async () => {
      const was = { type: "tag" as const, tag: "colour", in: ["Red"], asOf: { daysAgo: 3 } };
      const is = { type: "range" as const, tag: "score", lt: 1.5, asOf: { daysAgo: 5 } };
      const root = { type: "and" as const, children: [was, is] };
      const rule = { version: 1 as const, root };
      const { id: audience } = await saveAudience(writer, systemActor, { name: "moved", rule });
      const expected = members(root);
      expect((await packageLines(stores, { audience })).lines.sort()).toEqual(expected.toSorted());
      const ids = [expected[0], ...some(301)];
      const { results } = await lookUpMemberships(stores, { ids, type: "user" });
      for (const [index, id] of ids.entries()) {
        const { audiences } = await readProfile(stores, systemActor, id);
        const { member, nodes } = await explainMembership(stores, systemActor, { id, audience });
        expect([
          member,
          results[index].audiences.includes(audience),
          audiences.some((own) => own.id === audience),
        ]).toEqual(Array(3).fill(expected.includes(id)));
        expect(nodes[1].heldThen.flatMap(({ values }) => values.map(({ value }) => value))).toEqual(
          closings[2].get(id)?.colour ?? [],
        );
      }
      await deleteAudience(writer, systemActor, audience);
    });
  });
}
