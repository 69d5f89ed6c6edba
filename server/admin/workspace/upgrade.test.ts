// What each release stored must open on this code, with the answers that the release itself gave.

import { hash } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startCorral } from "#testing/bin";
import { useDirectories } from "#testing/directory";
import { serveInstance } from "#testing/instance";
import { linesOf } from "#testing/packages";
import { checkLastingParts } from "#testing/reference-workspace";
import { ask } from "#testing/upgrade/answers";
import { addressOf, MEMBERS } from "#testing/upgrade/extras";
import { unpackFixture } from "#testing/upgrade/fixture";
import { importPlays } from "#testing/upgrade/misread";

const newDirectory = useDirectories();

const ledger = join(newDirectory(), "ledger.jsonl");

describe.each(["workspace", "backup"])("a %s of format 1", (kind) => {
  let fixture;
  let corral;

  beforeAll(async () => {
    fixture = unpackFixture(1, newDirectory());
    let { data } = fixture;
    if (kind === "backup") {
      data = join(newDirectory(), "restored");
      const restore = (...more) =>
        startCorral(["restore", fixture.backup, "--data", data, ...more]).ended;
      expect(await restore()).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("--no-ledger"),
      });
      // The workspace above has written one by now, which must be seen to belong to this backup.
      expect(await restore("--ledger", ledger)).toMatchObject({ code: 0 });
    }
    corral = await serveInstance(data, { CORRAL_LEDGER: ledger });
  }, 900_000);
  afterAll(() => corral?.stop());

  test("gives every answer that the release gave", async () => {
    const expected = structuredClone(fixture.answers);
    // The release left the rarest values out of a saved report without a word.
    const findings = Object.keys(expected).find((path) => path.endsWith("/tgi?base=members"));
    expected[findings].warnings = [{ code: "report.rareValues", params: { tags: "“contact”" } }];
    // It also kept apart the values that look alike, which are tested below.
    const refolded = ["Shop\u00A0City", "shop_zip", "shop_labels"];
    for (const key of refolded) delete expected[`/tags/${key}/values`];
    for (const tag of expected["/tags"].tags) if (refolded.includes(tag.key)) delete tag.valueCount;
    // Presets that it did not have come after its own.
    expected["/presets"].presets.push({ key: "klaviyo" });
    expect(await ask(corral, Object.keys(expected))).toMatchObject(expected);
  });

  test("guards the addresses that it held as an ordinary tag and a property", async () => {
    const { key } = await corral.post("/keys", { name: "Reader", scopes: ["tags:read"] });
    const statusOf = async (path) => {
      const headers = { authorization: `Bearer ${key}` };
      return (await fetch(`${corral.url}/api/v1${path}`, { headers })).status;
    };
    expect(await statusOf("/tags/contact/values")).toBe(403);
    expect(await statusOf("/events/Sign-up/properties/address")).toBe(403);
    expect(await statusOf("/tags/grade/values")).toBe(200);
  });

  test("honours the opt-outs that came after its links were made", async () => {
    const pull = async (path) => linesOf(await (await fetch(corral.url + path)).text());
    const identifiers = [{ type: "email", column: "email" }];
    await corral.resultOf(
      await corral.startImport("id,email\nm11,new@example.org", { identifiers }),
    );
    const { fixedLink, changesLink } = fixture.extras;
    expect((await pull(fixedLink)).slice(1).sort()).toEqual(MEMBERS.slice(2));
    const { add, remove } = await (await fetch(corral.url + changesLink)).json();
    expect(await pull(new URL(remove.files[0].url).pathname)).toEqual(["m11"]);
    // A restored workspace cannot know what its consumers pulled after the backup.
    const whole = await fetch(corral.url + changesLink.replace("changes.json", "manifest.json"));
    expect(add.lines).toBe(kind === "backup" ? (await whole.json()).lines : 0);
  });

  test("gives a copy of an arm, a saved snapshot and the arm of a deleted delivery their holdout", async () => {
    const isHeldOut = (id) =>
      BigInt(`0x${hash("md5", `trial:arm:${id}`).slice(0, 16)}`) % 10_000n >= 5000n;
    const withheld = ["m11", ...MEMBERS.filter(isHeldOut)].map(addressOf);
    const expected = [...new Set(MEMBERS.map(addressOf))].filter(
      (text) => !withheld.includes(text),
    );
    for (const audience of ["Copy", "Saved", "Gone · sent"]) {
      const built = await corral.post("/packages", { audience, idType: "email" });
      expect((await corral.resultOf(built)).withheld).toBeGreaterThan(0);
      const file = await corral.send("GET", `/packages/${built.id}/file`);
      expect(linesOf(await file.text()).sort()).toEqual(expected);
    }
  });

  test("knows a file of events that the release read otherwise", async () => {
    expect(await importPlays(corral)).toMatchObject({ events: 0, duplicates: 2 });
  });

  test("has the right counts, links and keys, and can be written to", async () => {
    await checkLastingParts(corral, fixture.reference);
  });
});
