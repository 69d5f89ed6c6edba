import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startSampleLoad } from "#admin/sample/job";
import { countRule } from "#engine/counts/count-rules";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { openTestStores, resultOf } from "#testing/stores";
import { reportTgi } from "./tgi";

describe("on the sample data", () => {
  const HIGH_VALUE = "High-value members 高价值会员";
  const LAPSING = "Lapsing 流失风险";
  let stores;

  beforeAll(async () => {
    stores = await openTestStores();
    await resultOf(stores, await startSampleLoad(stores, systemActor));
  });
  afterAll(() => stores.close());

  const count = async (...children) =>
    (await countRule(stores, { version: 1, root: { type: "and", children } })).count;
  const audience = (name) => ({ type: "audience", audience: name });

  test("it is labelled synthetic, has tags of every kind, and is loaded only once", async () => {
    const { workspace, tags, audiences } = await stores.catalog.read();
    expect(workspace).toMatchObject({ synthetic: true, everyone: { users: 200_000 } });
    expect(tags.length).toBeGreaterThanOrEqual(25);
    expect(new Set(tags.map(({ kind, multiple }) => (multiple ? "multiple" : kind))).size).toBe(5);
    expect(tags.filter(({ category }) => category === "")).toEqual([]);
    expect(audiences).toHaveLength(8);
    await expect(startSampleLoad(stores, systemActor)).rejects.toMatchObject({
      code: "workspace.notEmpty",
    });
  });

  test("the planted traits lead", async () => {
    const leading = async (name) => {
      const { rows } = await reportTgi(stores, { audiences: [name] });
      return rows
        .filter((row) => !row.defining && row.tgi > 100)
        .slice(0, 3)
        .map(({ tag, value }) => `${tag} ${value}`);
    };
    expect(await leading("Young parents 年轻父母")).toEqual(
      expect.arrayContaining(["interests Parenting", "bought_categories 母婴"]),
    );
    expect((await leading(LAPSING)).sort()).toEqual([
      "support_tickets 3",
      "support_tickets 4",
      "support_tickets 5",
    ]);
  });

  test("values and ranges against another baseline agree with the rules that count them", async () => {
    const report = await reportTgi(stores, {
      audiences: [HIGH_VALUE],
      baseline: LAPSING,
      tags: ["os", "income", "signed_up"],
      binned: true,
      base: "members",
    });
    const [size, baselineSize] = [
      await count(audience(HIGH_VALUE)),
      await count(audience(LAPSING)),
    ];
    expect(report.rows.length).toBeGreaterThan(15);
    for (const row of report.rows) {
      const trait = row.range
        ? { type: "range", tag: row.tag, ...row.range }
        : { type: "tag", tag: row.tag, in: [row.value] };
      const [inAudience, inBaseline] = [
        await count(trait, audience(HIGH_VALUE)),
        await count(trait, audience(LAPSING)),
      ];
      expect(row).toMatchObject({ count: inAudience, baselineCount: inBaseline });
      expect(row.tgi).toBeCloseTo((100 * (inAudience / size)) / (inBaseline / baselineSize), 6);
    }
  });

  test("an empty audience or baseline is explained, never NaN", async () => {
    await saveAudience(stores, systemActor, {
      name: "Nobody",
      rule: { version: 1, root: { type: "not", child: { type: "all" } } },
    });
    const empty = await reportTgi(stores, { audiences: ["Nobody"], tags: ["os"] });
    expect(empty.rows[0]).toMatchObject({ count: 0, share: null, tgi: null });
    expect(empty.warnings).toMatchObject([{ code: "tgi.emptyAudience" }]);
    expect(await reportTgi(stores, { audiences: [LAPSING], baseline: "Nobody" })).toMatchObject({
      rows: [],
      warnings: [{ code: "tgi.emptyBaseline" }],
    });
  });
});
