// The reference workspace's priority group.
import { expect } from "vitest";
import type { Instance } from "./instance";

const CAP = 20;

/** Format 1 has none. */
export async function addPriorities(corral: Instance) {
  if (!(await corral.send("GET", "/priority-groups")).ok) return;
  const root = { type: "text", tag: "city", contains: "lag" };
  await corral.post("/audiences", { name: "Also Lagos", rule: { version: 1, root } });
  const places = [{ audience: "Lagos", cap: CAP }, { audience: "Also Lagos" }];
  await corral.post("/priority-groups", { name: "Offers", places });
}

export async function checkPriorities(corral: Instance, inLagos: number) {
  const { places } = await corral.get("/priority-groups/Offers");
  expect(places.map(({ figures }) => figures.count)).toEqual([CAP, inLagos - CAP]);
}
