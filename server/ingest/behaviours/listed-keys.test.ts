import { expect, onTestFinished, test } from "vitest";
import { systemActor } from "#kernel/actor/actor";
import { appRouter } from "#main/http/router";
import { startLookups } from "#testing/lookups";
import { track } from "#testing/properties/event-workspace";
import { openTestStores, resultOf } from "#testing/stores";

test("each product of an order is looked up by itself, and the order still counts once", async () => {
  const stores = await openTestStores();
  const lookups = await startLookups(stores);
  onTestFinished(async () => {
    await lookups.stop();
    await stores.close();
  });
  const api = appRouter.createCaller({ stores, actor: systemActor });
  const load = (teapot: number) =>
    lookups.load("products", "sku String, kind String, brand String, price Decimal(9, 2)", [
      { sku: "cup", kind: "Kitchen", brand: "Acme", price: 2 },
      { sku: "mug", kind: "Kitchen", brand: "Acme", price: 2 },
      { sku: "pot", kind: "Kitchen", brand: "Best", price: teapot },
      { sku: "pen", kind: "Office", brand: "Best", price: 0.5 },
    ]);
  await load(30);
  const orders = [["cup", "MUG", "pen"], ["pot", "unknown"], "cup"];
  await track(
    stores,
    orders.map((skus) => ({ type: "track", userId: "a", event: "order", properties: { skus } })),
  );
  const column = (name) => ({ property: "skus", lookup: { table: "products", column: name } });
  const define = async (key, definition) =>
    resultOf(
      stores,
      await api.behaviours.create({ key, definition: { event: "order", ...definition } }),
    );
  const heldIn = async (key, ...dimensions) =>
    (await api.tags.values({ key, dimensions })).values[0]?.value;

  await define("spend", { aggregate: "sum", ...column("price"), by: [column("kind")] });
  expect([await heldIn("spend", "kitchen"), await heldIn("spend", "office")]).toEqual([
    "36",
    "0.5",
  ]);
  await define("orders", { aggregate: "count", by: [column("kind"), column("brand")] });
  expect([
    await heldIn("orders", "kitchen", "acme"),
    await heldIn("orders", "office", "acme"),
  ]).toEqual(["2", undefined]);
  await define("brand", { aggregate: "favourite", ...column("brand"), by: [column("kind")] });
  expect([await heldIn("brand", "kitchen"), await heldIn("brand", "office")]).toEqual([
    "Acme",
    "Best",
  ]);

  await expect(api.sources.delete({ source: "products" })).rejects.toThrow("“spend”");
  const stampOf = async () =>
    (await stores.db.behaviour.findFirstOrThrow({ orderBy: { tagId: "asc" } })).stamp;
  const before = await stampOf();
  await load(40);
  await resultOf(stores, await api.behaviours.refresh({ key: "spend" }));
  expect(await heldIn("spend", "kitchen")).toBe("46");
  expect(await stampOf()).not.toBe(before);
});
