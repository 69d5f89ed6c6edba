import adjust from "@stdlib/stats-padjust";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { saveAudience } from "#library/audiences/save";
import { importCsv, openTestStores } from "#testing/stores";
import { dice, expectedFigures } from "#testing/tgi-oracle";
import { reportCrossTab } from "./cross-tab";
import { reportTgi } from "./tgi";

// `club` makes the audiences. `lot` is drawn by chance, and nothing depends on it.
const users = Array.from({ length: 6000 }, (_, id) => {
  const pick = (tag, values) => Math.floor(dice(id, tag) * values);
  const club = "aabbcddddd"[pick("club", 10)];
  const isFan = club < "c";
  return {
    id,
    club: [club],
    lot: [`lot${pick("lot", 6)}`],
    sport: [dice(id, "golfer") < (isFan ? 0.4 : 0.08) ? "golf" : `sport${pick("sport", 4)}`],
    // Fans answer more often, but like the same pets.
    pet: dice(id, "answered") < (isFan ? 0.9 : 0.3) ? [`pet${pick("pet", 3)}`] : [],
    street: [`street${Math.floor(400 * dice(id, "street") ** 2)}`],
    badge: club === "a" && dice(id, "badge") < 0.05 ? ["founder"] : [],
    likes: Array.from({ length: 70 }, (_, n) => `like${n}`).filter(
      (_, n) => dice(id, "likes", n) < (isFan ? 0.06 + n / 1500 : 0.03),
    ),
    age: [String(18 + pick("age", 40) + (pick("old", 50) === 0 ? 60 : 0))],
  };
});
const CHOICES = ["club", "lot", "sport", "pet", "street", "badge", "likes"];
const CLUBS = { Fans: ["a", "b"], Neighbours: ["b", "c", "d"], Others: ["c", "d"] };
const inGroup = (name) => (user) => name === undefined || CLUBS[name].includes(user.club[0]);
const near = (value) => expect.closeTo(value, 5);
let stores;

beforeAll(async () => {
  stores = await openTestStores({ bucketShift: 11 });
  const columns = [...CHOICES, "age"];
  const lines = users.map((user) => [user.id, ...columns.map((tag) => user[tag].join("|"))]);
  await importCsv(stores, [["id", ...columns], ...lines].join("\n"), { multi: ["likes"] });
  const save = (name, tag, values) =>
    saveAudience(stores, systemActor, {
      name,
      rule: { version: 1, root: { type: "tag", tag, in: values } },
    });
  for (const [name, clubs] of Object.entries(CLUBS)) await save(name, "club", clubs);
  for (let lot = 0; lot < 6; lot++) await save(`Lot ${lot}`, "lot", [`lot${lot}`]);
});
afterAll(() => stores.close());

function figuresFor({ baseline, base }, tags, has, inAudience = inGroup("Fans")) {
  const counted = users.filter(
    (user) => base !== "holders" || tags.every((tag) => user[tag].length > 0),
  );
  return expectedFigures(
    counted.map((user) => ({
      inAudience: inAudience(user),
      inBaseline: inGroup(baseline)(user),
      has: has(user),
    })),
  );
}

const holds = (tag, value, range) => (user) =>
  range
    ? Number(user[tag]) >= Number(range.gte ?? 0) && Number(user[tag]) < Number(range.lt ?? 999)
    : user[tag].includes(value);

function expectFigures(row, { count, baselineCount, share, baselineShare, low, high, p }) {
  expect(row).toMatchObject({ count, baselineCount, share, baselineShare });
  expect(Math.log(row.p)).toEqual(near(Math.log(p)));
  expect(row).toMatchObject(
    baselineCount === 0
      ? { tgi: null, low: null, high: null }
      : { tgi: near((100 * share) / baselineShare), low: near(low), high: near(high) },
  );
}

describe.each([
  ["by SQL", 0],
  ["from memory", 2 ** 28],
])("%s", (_, budget) => {
  beforeAll(() => stores.memory.residence.reset(budget));

  test.each([
    ["everyone", { minimumCount: 10, base: "members" }],
    ["a baseline that overlaps", { baseline: "Neighbours", minimumCount: 25, base: "holders" }],
    ["a baseline apart", { baseline: "Others", minimumCount: 25, base: "members" }],
  ])("findings against %s are those of a plain calculation, in its order", async (_, options) => {
    const { minimumCount, base, baseline } = options;
    const query = { audiences: ["Fans"], ...options };
    const ages = (await reportTgi(stores, { ...query, tags: ["age"], binned: true })).rows;
    const values = CHOICES.slice(1).flatMap((tag) =>
      [...new Set(users.flatMap((user) => user[tag]))].map((value) => ({ tag, value })),
    );
    const compared = users.filter((user) => inGroup("Fans")(user) || inGroup(baseline)(user));
    const tested = [...values, ...ages]
      .filter(
        ({ tag, value, range }) => compared.filter(holds(tag, value, range)).length >= minimumCount,
      )
      // Nobody in that baseline has a badge, so there are no holders to compare with.
      .filter(({ tag }) => !(tag === "badge" && base === "holders"))
      .map(({ tag, value, range }) => {
        const figures = figuresFor(options, [tag], holds(tag, value, range));
        const size = users.filter(
          (user) => inGroup("Fans")(user) && (base !== "holders" || user[tag].length > 0),
        ).length;
        const isEnough = Math.max(figures.count, figures.baselineShare * size) >= minimumCount;
        return { tag, value, figures, isEnough };
      });
    const adjusted = adjust(
      tested.map(({ figures, isEnough }) => (isEnough ? figures.p : 1)),
      "bh",
    );
    const found = tested
      .map((entry, index) => ({
        ...entry,
        q: adjusted[index],
        over: entry.figures.share > entry.figures.baselineShare,
      }))
      .filter(({ q }) => q <= 0.05)
      .sort(
        (left, right) =>
          right.figures.cautious - left.figures.cautious || left.value.localeCompare(right.value),
      );
    const listed = found.filter((entry) => {
      const sameWay = found.filter(({ over }) => over === entry.over);
      const sameTag = sameWay.filter(({ tag }) => tag === entry.tag);
      return sameWay.indexOf(entry) < 50 || sameTag.indexOf(entry) < 2;
    });
    expect(listed.length).toBeLessThan(found.length);

    const report = await reportTgi(stores, query);
    const rows = report.rows.filter(({ defining }) => !defining);
    expect(rows.map(({ value }) => value)).toEqual(listed.map(({ value }) => value));
    expect(report.portraits).toMatchObject([{ tested: tested.length, findings: found.length }]);
    for (const [index, { figures, q }] of listed.entries()) {
      expectFigures(rows[index], figures);
      expect(Math.log(rows[index].q)).toEqual(near(Math.log(q)));
    }
  });

  test("the portrait puts the planted traits in words, and leaves out the defining tag", async () => {
    const { portraits, matrix } = await reportTgi(stores, {
      audiences: ["Fans", "Others"],
      baseline: "Neighbours",
      base: "members",
    });
    const golf = figuresFor({ baseline: "Neighbours" }, [], holds("sport", "golf"));
    const percent = (share) => `${Number((100 * share).toFixed(1))}%`;
    const [first, second] = portraits[0].traits;
    expect(first.sentence.message).toMatch(
      /have badge “founder”, which nobody in the baseline has/,
    );
    expect(second.sentence.message).toBe(
      `${percent(golf.share)} of members have sport “golf”, ${Number((golf.share / golf.baselineShare).toFixed(1))} times the baseline’s ${percent(golf.baselineShare)}.`,
    );
    expect(matrix.map(({ tag }) => tag)).not.toContain("club");
    expectFigures(
      matrix.find(({ audience, value }) => audience === "Others" && value === "golf"),
      figuresFor({ baseline: "Neighbours" }, [], holds("sport", "golf"), inGroup("Others")),
    );
  });

  test("answering more often is no trait among those who have the tag", async () => {
    const tagsFound = async (base) =>
      (await reportTgi(stores, { audiences: ["Fans"], base })).rows.map(({ tag }) => tag);
    expect(await tagsFound("members")).toContain("pet");
    expect(await tagsFound(undefined)).not.toContain("pet");
  });

  test("a difference in coverage is said once, with the findings and with a tag's values", async () => {
    const { coverage } = await reportTgi(stores, { audiences: ["Fans"] });
    expect(coverage.map(({ tag }) => tag)).toEqual(["badge", "pet"]);
    expectFigures(
      coverage[1],
      figuresFor({}, [], ({ pet }) => pet.length > 0),
    );
    expect(coverage[1].sentence.message).toMatch(/^pet is known for [\d.]+% of members, against/);
    const ofPets = await reportTgi(stores, {
      audiences: ["Fans", "Lot 1"],
      tags: ["pet", "sport"],
    });
    expect(ofPets.coverage).toEqual([coverage[1]]);
  });

  test("random audiences yield next to no findings, though many intervals miss 100", async () => {
    const audiences = Array.from({ length: 6 }, (_, lot) => `Lot ${lot}`);
    const { rows } = await reportTgi(stores, { audiences, minimumCount: 1 });
    expect(rows.filter(({ defining }) => !defining).length).toBeLessThanOrEqual(1);

    const all = (await reportTgi(stores, { audiences, tags: ["street", "likes"] })).rows;
    const covered = all.filter(({ low, high }) => low <= 100 && 100 <= high).length / all.length;
    expect(covered).toBeGreaterThan(0.92);
    expect(covered).toBeLessThan(0.975);
  });

  test("narrowing leaves the baseline whole, and makes its tag a defining one", async () => {
    const within = [
      { tag: "sport", value: "golf" },
      { tag: "age", range: { lt: "40" } },
    ];
    const report = await reportTgi(stores, { audiences: ["Fans"], within, tags: ["pet"] });
    const isMember = (user) => inGroup("Fans")(user) && user.sport[0] === "golf" && user.age < 40;
    expect(report.audiences[0].definingTags.toSorted()).toEqual(["age", "club", "sport"]);
    expect(report.rows).toHaveLength(3);
    for (const row of report.rows)
      expectFigures(
        row,
        figuresFor({ base: "holders" }, ["pet"], holds("pet", row.value), isMember),
      );
  });

  test("a histogram has bins of one width, the empty ones too", async () => {
    const { rows } = await reportTgi(stores, {
      audiences: ["Fans"],
      tags: ["age"],
      histogram: true,
    });
    expect(new Set(rows.map(({ range }) => range.lt - range.gte)).size).toBe(1);
    expect(rows.reduce((total, row) => total + row.baselineCount, 0)).toBe(users.length);
    expect(rows.map(({ baselineCount }) => baselineCount)).toContain(0);
    expect(rows.map(({ count }) => count)).toEqual(
      rows.map(({ range }) => users.filter(inGroup("Fans")).filter(holds("age", "", range)).length),
    );
  });

  test("a cross-tab counts each pair of a value and a range", async () => {
    const options = { baseline: "Neighbours", base: "holders" };
    const query = { audiences: ["Fans"], cross: ["pet", "age"], baseline: options.baseline };
    const { down, across, cells } = await reportCrossTab(stores, query);
    expect(cells.length).toBe(3 * across.length);
    expect(across.length).toBeGreaterThan(5);
    for (const cell of cells) {
      const tests = [down[cell.row], across[cell.column]].map((each) =>
        holds(each.tag, each.value, each.range),
      );
      expectFigures(
        cell,
        figuresFor(options, query.cross, (user) => tests.every((has) => has(user))),
      );
    }
    await expect(reportCrossTab(stores, { ...query, cross: ["pet", "PET"] })).rejects.toMatchObject(
      {
        code: "tgi.sameTagTwice",
      },
    );
  });

  test("a zero baseline, no holders and an audience that is its own baseline are explained", async () => {
    const codes = async (query) =>
      (await reportTgi(stores, query)).warnings.map(({ code }) => code);
    expect(await codes({ audiences: ["Fans"], baseline: "Others", tags: ["badge"] })).toEqual([
      "tgi.zeroBaseline",
    ]);
    expect(await codes({ audiences: ["Others"], base: "holders", tags: ["badge"] })).toEqual([
      "tgi.noHolders",
    ]);
    expect(await codes({ audiences: ["Fans"], baseline: "Fans" })).toEqual(["tgi.sameAsBaseline"]);
  });
});
