import { Canvas, written } from "./support/canvas";
import { expect, expectAccessible, test } from "./support/test";

const MEMBERSHIP = "Membership 会员等级";

async function estimate(corral, root): Promise<number> {
  return (await corral.cli("estimate", JSON.stringify({ version: 1, root }))).count;
}

test("a product file is imported, and its column breaks an analysis down", async ({
  page,
  corral,
}) => {
  await page.goto("/import/lookups");
  const buffer = Buffer.from("category;Aisle\n图书;Upstairs\n家居;Upstairs\n图书;Upstairs\n");
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Choose a file" }).click();
  await (await chooser).setFiles({ name: "Shop plan.csv", mimeType: "text/csv", buffer });
  await expect(page.getByRole("combobox", { name: "Name" })).toHaveValue("shop_plan");
  await page.getByRole("button", { name: "Start the import" }).click();
  await expect(page.getByText("1 row repeats an earlier one")).toBeVisible();

  const query = JSON.stringify({ event: "purchase", property: "category" });
  await page.goto(`/events/top-values?${new URLSearchParams({ query, scope: "{}" })}`);
  await page.getByLabel("Look category up").selectOption("shop_plan.Aisle");
  const where = [{ property: "category", in: ["图书", "家居"] }];
  const buyers = await estimate(corral, { type: "event", event: "purchase", where });
  await expect(page.getByRole("row", { name: /Upstairs/ })).toContainText(written(buyers));

  await page.goto("/import/lookups");
  await page
    .getByRole("row", { name: /shop_plan/ })
    .getByRole("button", { name: "Delete" })
    .click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("row", { name: /shop_plan/ })).toBeHidden();
});

test("a flow of a tag's movement opens on the canvas, where its day can be changed", async ({
  page,
  corral,
}) => {
  const is = (value) => ({ type: "tag", tag: "membership", in: [value] });
  const fellSince = (daysAgo) =>
    estimate(corral, {
      type: "and",
      children: [{ ...is("Gold"), asOf: { daysAgo } }, is("Silver")],
    });
  await page.goto("/tags?tag=membership");
  await page.getByRole("button", { name: "Order values" }).click();
  await expect(page.getByRole("button", { name: "Move Basic up" })).toBeDisabled();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "History" }).click();
  await page.getByLabel("Days to keep").fill("90");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByText("History is kept for 90 days")).toBeVisible();
  await page.getByRole("link", { name: "See who moved" }).click();

  const flow = page.getByRole("button", { name: /^Open Gold → Silver/ });
  await expect(flow).toHaveText(written(await fellSince(30)));
  await expectAccessible(page);
  await flow.click();
  const canvas = new Canvas(page);
  await canvas.expectCount("Result", await fellSince(30));
  await canvas.node(MEMBERSHIP).filter({ hasText: "was Gold as of 30 days ago" }).click();
  await canvas.inspector.getByLabel("As of", { exact: true }).fill("10");
  await canvas.expectCount("Result", await fellSince(10));
  await canvas.inspector.getByLabel("As of", { exact: true }).fill("70");
  await expect(page.getByText(/goes back to .* are not known/).first()).toBeVisible();
});
