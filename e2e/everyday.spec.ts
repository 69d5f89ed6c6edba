// Everyday audiences, drawn without typing JSON.
import { writeFile } from "node:fs/promises";
import { Canvas, written } from "./support/canvas";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "everyday" });

const DAY_MS = 86_400_000;
const now = new Date();
const inDays = (days) => new Date(now.getTime() + days * DAY_MS).toISOString();
const lastMonth = new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - 1, 10)).toISOString();

// Dates lie far from the limits, in case midnight passes while this runs.
const users = Array.from({ length: 240 }, (_, n) => ({
  id: `u${n}`,
  born: `1992${inDays(n % 4 === 0 ? 5 : 100).slice(4, 10)}`,
  ends: inDays(n % 6 === 0 ? 10 : 200).slice(0, 10),
  postcode: `${["SW", "N", "NSW"][n % 3]}${n % 7}`,
  spend: n + 1,
  home: `h${n >> 2}`,
  email: `u${n}@example.${n % 5 === 0 ? "org" : "com"}`,
}));
const events = users.flatMap(({ id }, n) => [
  [id, "cart", lastMonth, ""],
  ...(n % 2 ? [[id, "order", lastMonth.replace("T00", "T05"), n]] : []),
  ...(n % 8 === 1 ? [[id, "order", "2020-01-01T00:00:00Z", 500]] : []),
]);
const countOf = (keep) => users.filter((_, n) => keep(n)).length;

async function pick(field, option) {
  await field.click();
  await field
    .page()
    .getByRole("option", { name: option, exact: true })
    .filter({ visible: true })
    .last()
    .click();
}

async function startWith(page, item) {
  const canvas = new Canvas(page);
  await canvas.open();
  await canvas.item(item).click();
  return canvas;
}

test.beforeAll(async ({ corral }, info) => {
  const [people, orders] = [info.outputPath("people.csv"), info.outputPath("orders.csv")];
  await writeFile(people, [Object.keys(users[0]), ...users.map(Object.values)].join("\n"));
  await writeFile(orders, ["id,event,time,amount", ...events].join("\n"));
  await corral.cli("import", "users", people, "--id", "id", "--identifier", "email=email");
  await corral.cli("import", "events", orders, "--id", "id", "--time", "time", "--event", "event");
});

test("a birthday, a contract's end, a postcode and a domain", async ({ page }) => {
  const canvas = await startWith(page, "born");
  const { inspector } = canvas;
  await inspector.getByText("Yearly").click();
  await canvas.expectCount("born", 60);

  await canvas.item("ends").click();
  await inspector.getByRole("button", { name: "Next 30 days" }).click();
  await canvas.expectCount("ends", 40);
  await expect(canvas.node("ends")).toContainText("within the next 30 days");

  await canvas.item("postcode").click();
  await inspector.getByText("Text", { exact: true }).click();
  await inspector.getByLabel("Where the text is").selectOption("Starts with");
  await inspector.getByLabel("Text to look for").fill("sw");
  await canvas.expectCount("postcode", 80);

  await canvas.item("E-mail").click();
  await inspector.getByRole("combobox", { name: "At one of these domains" }).fill("example.org");
  await page.keyboard.press("Enter");
  await canvas.expectCount("E-mail", 48);
  await canvas.expectCount(
    "Result",
    countOf((n) => n % 60 === 0),
  );
  await expectAccessible(page);
});

test("the best of each household, and those who live with the top tenth", async ({ page }) => {
  const canvas = await startWith(page, "Everyone");
  const { inspector } = canvas;
  await canvas.dropOn("Top", "Everyone");
  await expect(canvas.node("Top 10%")).toContainText("Choose a tag");
  await pick(inspector.getByRole("combobox", { name: "Rank by" }), "spend");
  await canvas.expectCount("Result", 24);

  await inspector.getByLabel("Unit").selectOption("users");
  await inspector.getByLabel("How many").fill("1");
  await pick(inspector.getByRole("combobox", { name: "In each" }), "home");
  await canvas.expectCount("Top 1", 60);
  await expectAccessible(page);

  await inspector.getByLabel("Clear").click();
  await canvas.dropOn("Sharing", "Top 1");
  await pick(inspector.getByRole("combobox", { name: "The same value of" }), "home");
  await canvas.expectCount("Result", 4);
  await canvas.saveAs("Best household");

  await page.goto("/users?id=u237");
  await page.getByRole("button", { name: "Best household" }).click();
  await expect(page.getByTestId("explanation")).toContainText(
    "Anyone with the same home as one of these",
  );
});

test("last month's first orders, and carts that were left", async ({ page }) => {
  const canvas = await startWith(page, "order");
  const { inspector } = canvas;
  await inspector.getByLabel("When").selectOption("Last month");
  await canvas.expectCount("order", 120);
  await inspector.getByLabel("When").selectOption("At any time");
  await inspector.getByLabel("Which time").selectOption("Only the first in the period");
  await pick(inspector.getByRole("combobox", { name: "Filter by a property…" }), "amount");
  await inspector.getByRole("group", { name: "amount" }).getByLabel("Lower limit").fill("200");
  await canvas.expectCount(
    "First order",
    countOf((n) => n % 8 === 1 || (n % 2 === 1 && n >= 200)),
  );

  await canvas.item("Sequence").click();
  await pick(inspector.getByRole("combobox", { name: "Step 1" }), "cart");
  await pick(inspector.getByRole("combobox", { name: "And then did not" }), "order");
  await canvas.expectCount("cart", 120);
  await expect(canvas.node("cart")).toContainText("and no order within 7 days");
  await expectAccessible(page);
});

test("a priority group shows what each audience loses", async ({ page, corral }) => {
  for (const [name, lte] of [
    ["Small", 100],
    ["Large", 200],
  ]) {
    const root = { type: "range", tag: "spend", lte };
    await corral.cli("audience", "save", name, JSON.stringify({ version: 1, root }));
  }
  await page.goto("/audiences");
  await page.getByRole("link", { name: "Priority groups" }).click();
  await page.getByRole("link", { name: "New group" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Week");
  for (const name of ["Large", "Small"])
    await pick(page.getByRole("combobox", { name: "Add an audience…" }), name);
  await page.getByRole("button", { name: "Move Small up" }).click();
  await page.getByLabel("Cap of Small").fill("30");
  const cells = (name) => page.getByRole("row", { name }).getByRole("cell");
  await expect(cells("2. Large")).toContainText([
    "Large",
    "200",
    "30 by no. 1",
    "",
    "0",
    written(170),
  ]);
  await expectAccessible(page);

  await page.getByRole("button", { name: "Save" }).click();
  await cells("2. Large").getByRole("link", { name: "Open this place" }).click();
  await expect(page.getByRole("heading", { name: "Week · Large" })).toBeVisible();
  const rule = { version: 1, root: { type: "audience", audience: "Week · Large" } };
  expect((await corral.cli("estimate", JSON.stringify(rule))).count).toBe(170);
});
