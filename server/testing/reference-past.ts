// The reference workspace's lookup table from a file, order of values and tag history.
import { expect } from "vitest";
import type { Instance } from "./instance";

/** It is always a later day in the second than in the first, so a day can be ended from outside. */
const [WEST, EAST] = ["Etc/GMT+12", "Pacific/Kiritimati"];
const ORDER = ["Silver", "Gold"];
const USERS = ["u10", "u11", "u12", "u13"];

async function inZone<Result>(corral: Instance, zone: string, work: () => Promise<Result>) {
  const { timeZone } = await corral.get("/workspace");
  await corral.send("PATCH", "/workspace", { timeZone: zone });
  const result = await work();
  await corral.send("PATCH", "/workspace", { timeZone });
  return result;
}

async function loadLevels(corral: Instance, golds: number) {
  const rows = USERS.map((id, place) => `${id},${place < golds ? "Gold" : "Silver"}`);
  await corral.resultOf(await corral.startImport(["id,level", ...rows].join("\n")));
}

/** Format 1 has none of these. */
export async function addLookupAndPast(corral: Instance) {
  if (!(await corral.send("GET", "/imports/lookups")).ok) return;
  const { id: uploadId } = await corral.post(
    "/uploads?fileName=bands.csv",
    "amount,size\n12,large",
  );
  await corral.resultOf(
    await corral.post("/imports/lookups", { uploadId, name: "bands", key: "amount" }),
  );
  await loadLevels(corral, 1);
  await corral.send("PATCH", "/tags/level", { order: ORDER });
  await inZone(corral, WEST, () => corral.send("PUT", "/tags/level/history", { days: 30 }));
  await inZone(corral, EAST, () => loadLevels(corral, 3));
}

export async function checkLookupAndPast(corral: Instance) {
  const bought = (test: object) =>
    corral.count({ type: "event", event: "Purchase", where: [{ property: "amount", ...test }] });
  const large = await bought({ lookup: { table: "bands", column: "size" }, in: ["large"] });
  expect(large).toBeGreaterThan(0);
  expect(large).toBe(await bought({ in: [12] }));

  const { values } = await corral.get("/tags/level/values");
  expect(values.map(({ value }) => value)).toEqual(ORDER);
  const gold = { type: "tag", tag: "level", in: ["Gold"] };
  await inZone(corral, EAST, async () => {
    const { history } = await corral.get("/tags/level");
    expect(await corral.count({ ...gold, asOf: history.from })).toBe(1);
    expect(await corral.count(gold)).toBe(3);
  });
}
