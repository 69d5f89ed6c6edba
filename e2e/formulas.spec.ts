import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { expectedRfm } from "../server/testing/rfm";
import { Canvas, written } from "./support/canvas";
import { choose } from "./support/journey";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "formulas" });

const DAY_MS = 86_400_000;
const now = Date.now();

// No order lies near the end of a window, in case midnight passes while this runs.
const buyers = Array.from({ length: 200 }, (_, index) => {
  const dice = createHash("sha256").update(String(index)).digest();
  const orders = [...dice.subarray(1, 2 + (dice[0] % 6))].map((roll, turn) => ({
    daysAgo: 5 + 10 * (roll % 17),
    price: 1 + dice[10 + turn],
  }));
  return { id: `u${index}`, orders };
});
const spendOf = (orders) => orders.reduce((total, { price }) => total + price, 0);

test.beforeAll(async ({ corral }, info) => {
  const rows = buyers.flatMap(({ id, orders }) =>
    orders.map(({ daysAgo, price }, turn) =>
      [id, new Date(now - daysAgo * DAY_MS).toISOString(), price, turn].join(),
    ),
  );
  const file = info.outputPath("orders.csv");
  await writeFile(file, ["id,time,price,number", ...rows].join("\n"));
  await corral.cli(
    "import",
    "events",
    file,
    "--id",
    "id",
    "--time",
    "time",
    "--event-name",
    "order",
  );
});

test("those whose spend has halved are found by a formula on two windows", async ({ page }) => {
  const dialog = page.getByRole("dialog").first();
  async function startTag(kind: RegExp, name: string): Promise<void> {
    await page.goto("/tags");
    await page.getByRole("button", { name: "New tag" }).click();
    await page.getByRole("menuitem", { name: kind }).click();
    await dialog.getByLabel("Name").fill(name);
  }
  const holders = page.getByRole("group", { name: "Users with a value" });

  await startTag(/^Behaviour/, "Spend");
  await choose(page, "Event", "order");
  await dialog.getByLabel("For each user, work out").selectOption("sum");
  await choose(page, "Property", "price");
  for (const period of ["Last 90 days", "180 to 90 days ago"]) await choose(page, "Period", period);
  await page.keyboard.press("Tab");
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(holders).toContainText("200");

  await startTag(/^Formula/, "Halved");
  const formula = dialog.getByLabel("Formula", { exact: true });
  await formula.fill("1 + spnd");
  await expect(dialog.locator("mark")).toHaveText("spnd");
  await expect(dialog).toContainText("There is no tag with the key “spnd”");
  await formula.fill("sp");
  await expect(page.getByRole("option", { name: /^spend/ })).toHaveAttribute(
    "data-combobox-selected",
  );
  await page.keyboard.press("Enter");
  await page.getByRole("option", { name: /^90d/ }).click();
  await page.keyboard.type(" / spend['180d-90d'] <= 0.5");
  await expect(formula).toHaveValue("spend['90d'] / spend['180d-90d'] <= 0.5");

  const spends = buyers.map(({ orders }) => spendOf(orders.filter(({ daysAgo }) => daysAgo > 90)));
  const compared = spends.filter(Boolean).length;
  const halved = buyers.filter(
    ({ orders }, index) => spends[index] && 2 * (spendOf(orders) - spends[index]) <= spends[index],
  ).length;
  const preview = dialog.getByRole("region", { name: "Preview" });
  await expect(preview).toContainText(`${compared} of 200 users get a value`);
  await expect(preview.getByRole("listitem").filter({ hasText: "Yes" })).toContainText(
    written(halved),
  );
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(holders).toContainText(written(compared));

  const canvas = new Canvas(page);
  await canvas.open();
  await canvas.item("Halved").click();
  await canvas.tick("Yes");
  await canvas.expectCount("Result", halved);
});

test("an open tag shows a refresh that was started elsewhere", async ({ page, corral }) => {
  const send = async (method: string, path: string, data: object) =>
    expect(
      await page.request.fetch(`/api/v1${path}`, { method, data, headers: { origin: corral.url } }),
    ).toBeOK();
  const definition = { event: "order", aggregate: "sum", property: "price" };
  await send("POST", "/behaviour-tags", { key: "total", name: "Total", definition });
  await page.goto("/tags?tag=total");
  const values = page.getByRole("group", { name: "Values", exact: true });
  const totals = new Set(buyers.map(({ orders }) => spendOf(orders)));
  await expect(values).toHaveText(`Values${totals.size}`);

  await send("PATCH", "/behaviour-tags/total", {
    definition: { event: "order", aggregate: "count" },
  });
  const counts = new Set(buyers.map(({ orders }) => orders.length));
  await expect(values).toHaveText(`Values${counts.size}`);
});

test("RFM is one step, and a cell of its grid opens as an audience", async ({ page }) => {
  await page.goto("/reports/rfm");
  await page.getByRole("button", { name: "New RFM" }).click();
  await choose(page, "Order event", "order");
  await choose(page, "Amount", "price");
  await page.getByRole("button", { name: "Work it out" }).click();

  const { cells, tiers } = expectedRfm(
    buyers.map(({ orders }) => ({
      day: -Math.min(...orders.map(({ daysAgo }) => daysAgo)),
      orders: orders.length,
      spend: spendOf(orders),
    })),
  );
  const atRisk = page
    .getByRole("row")
    .filter({ has: page.getByRole("button", { name: "At risk", exact: true }) });
  await expect(atRisk.getByRole("cell").nth(1)).toHaveText(written(tiers["At risk"]));
  await expectAccessible(page);
  await page.getByTitle("recency 5, frequency 4").click();
  await new Canvas(page).expectCount("Result", cells["5 4 Champions"]);
});
