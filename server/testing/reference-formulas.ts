// The reference workspace's formula tag, metric's tag and RFM, all on its purchases.
import { expect } from "vitest";
import type { Instance } from "./instance";
import { expectedRfm, foundRfm } from "./rfm";

/** Format 1 has none of these. */
export async function addFormulas(corral: Instance) {
  if (!(await corral.send("GET", "/formula-tags")).ok) return;
  const times = { key: "times", definition: { metric: "Buyers", column: "times" } };
  await corral.resultOf(await corral.post("/metric-tags", times));
  const basket = { key: "basket", definition: { expression: "bought / times" } };
  await corral.resultOf(await corral.post("/formula-tags", basket));
  const rfm = { key: "rfm", event: "Purchase", amount: "amount", cron: null };
  for (const jobId of (await corral.post("/rfm", rfm)).jobIds) await corral.resultOf({ jobId });
}

/** `amounts` has those of each buyer's purchases, which were all made on one day. */
export async function checkFormulas(corral: Instance, amounts: number[][]) {
  const buyers = amounts.map((own) => ({
    day: 0,
    orders: own.length,
    spend: own.reduce((total, amount) => total + amount, 0),
  }));
  const { tiers } = await corral.get("/rfm/rfm");
  expect(tiers.reduce((total, { count }) => total + count, 0)).toBe(buyers.length);
  const large = buyers.filter(({ orders, spend }) => spend > 6 * orders).length;
  expect(await corral.count({ type: "range", tag: "basket", gt: 6 })).toBe(large);
  await corral.resultOf(await corral.post("/metric-tags/times/refresh"));
  await corral.resultOf(await corral.post("/formula-tags/basket/refresh"));
  expect(await corral.count({ type: "range", tag: "basket", gt: 6 })).toBe(large);
  // The scores were ranked while the erased user still counted.
  for (const part of ["recency", "frequency", "monetary"]) {
    await corral.resultOf(await corral.post(`/behaviour-tags/rfm_${part}/refresh`));
  }
  expect(foundRfm(await corral.get("/rfm/rfm"))).toEqual(expectedRfm(buyers));
}
