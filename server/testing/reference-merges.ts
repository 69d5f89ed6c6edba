// The reference workspace's merged users. They have no city, so they are in none of its other counts.
import { expect } from "vitest";
import type { Instance } from "./instance";

/** Format 1 has none. */
export async function addMerges(corral: Instance) {
  if (!(await corral.send("GET", "/merges")).ok) return;
  await corral.resultOf(await corral.startImport("id,card\nm1,red\nm2,blue\nm3,blue\nm4,blue"));
  await corral.track([{ type: "track", event: "Scan", userId: "m2" }]);
  await corral.post("/identity/blocked-values", { type: "email", value: "desk@example.com" });
  await corral.post("/identity/different-users", { ids: ["m3", "m4"] });
  await corral.resultOf(await corral.post("/merges", { pairs: [{ from: "m2", into: "m1" }] }));
}

export async function checkMerges(corral: Instance) {
  const countWith = (card: string) => {
    const children = [
      { type: "tag", tag: "card", in: [card] },
      { type: "event", event: "Scan" },
    ];
    return corral.count({ type: "and", children });
  };
  const { blocked, different } = await corral.get("/identity");
  expect([blocked.length, different[0].ids]).toEqual([1, ["m3", "m4"]]);
  expect([await countWith("red"), await countWith("blue")]).toEqual([1, 0]);
  const [{ id }] = (await corral.get("/merges")).merges;
  await corral.resultOf(await corral.post(`/merges/${id}/undo`));
  expect([await countWith("red"), await countWith("blue")]).toEqual([0, 1]);
  await corral.resultOf(await corral.post("/merges", { pairs: [{ from: "m2", into: "m1" }] }));
}
