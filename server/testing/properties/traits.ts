import { expect, test } from "vitest";
import { startCompaction } from "#engine/layers/compaction/job";
import { systemActor } from "#kernel/actor/actor";
import { membersOf } from "../population";
import { resultOf } from "../stores";
import { type EventWorkspace, track } from "./event-workspace";
import { randomRules } from "./random-tags";

export function describeTraits({ given, population, count }: EventWorkspace) {
  test("traits change the tags they name, and leave the others", async () => {
    const { writer, stores } = given();
    const ids = [...population.keys()].filter((_, index) => index % 9 === 0);
    const changes = [
      { colour: "green" },
      { score: 7.5, likes: ["topic 1", "new"] },
      { colour: null, vip: true },
    ];
    for (const round of [0, 1]) {
      const messages = [...ids, "newcomer"].map((userId, index) => ({
        type: "identify",
        userId,
        traits: changes[(index + round) % 3],
      }));
      await track(round ? stores : writer, messages);
      for (const { userId, traits } of messages) {
        if (!population.has(userId)) population.set(userId, {});
        for (const [key, value] of Object.entries(traits))
          population.get(userId)[key] = value === null ? [] : [value].flat();
      }
    }
    await resultOf(writer, await startCompaction(writer, systemActor));
    for (const root of randomRules(24, 11).filter(
      // The workspace's day is no longer the interpreter's.
      (rule) => !/daysA|startOf|anniversary/.test(JSON.stringify(rule)),
    )) {
      expect(await count(root), JSON.stringify(root)).toBe(membersOf(population, root).length);
    }
    for (const [tag, value] of [
      ["colour", "green"],
      ["likes", "new"],
      ["vip", true],
      ["score", 7.5],
    ]) {
      const root = { type: "tag" as const, tag: String(tag), in: [value] };
      expect(await count(root)).toBe(membersOf(population, root).length);
    }
  });
}
