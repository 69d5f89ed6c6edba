import { createHash } from "node:crypto";
import { Canvas, written } from "./support/canvas";
import { choose } from "./support/journey";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "events" });
test.describe.configure({ mode: "serial" });

const DAY_MS = 86_400_000;
const today = Math.floor(Date.now() / DAY_MS);

// Visits lie far from the 7-day limit, in case midnight passes while this runs.
const users = Array.from({ length: 300 }, (_, index) => {
  const dice = createHash("sha256").update(String(index)).digest();
  const events = [3, 20].flatMap((daysAgo, visit) => {
    const [views, page, buys, price] = dice.subarray(4 * visit);
    const at = (minute) => new Date((today - daysAgo) * DAY_MS + (600 + minute) * 60_000);
    const seen = Array.from({ length: views % 4 }, (_, minute) => ({
      event: "view",
      page: page < 128 ? "pricing" : "home",
      daysAgo,
      time: at(minute),
    }));
    return buys < 90 ? [...seen, { event: "buy", price, daysAgo, time: at(10) }] : seen;
  });
  return { id: `u${index}`, events };
}).filter(({ events }) => events.length > 0);

const rows = users.flatMap(({ id, events }) =>
  events.map(({ time, event, page, price }) => [id, time.toISOString(), event, page, price].join()),
);
const countOf = (keep) => users.filter(({ events }) => keep(events)).length;
const isView = ({ event }) => event === "view";
const isBuy = ({ event }) => event === "buy";
const viewedPricingTwice = (events) =>
  events.filter(({ page, daysAgo }) => page === "pricing" && daysAgo < 7).length >= 2;
const viewedThenBought = (events) =>
  events.some(
    (buy) => isBuy(buy) && events.some((view) => isView(view) && view.daysAgo === buy.daysAgo),
  );

async function pick(field, option) {
  await field.click();
  await field
    .page()
    .getByRole("listbox")
    .getByRole("option", { name: option, exact: true })
    .click();
}

async function expectSaved(page, name, count) {
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill(name);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(dialog).toContainText(`Saved “${name}” with ${count} members.`);
  await dialog.getByRole("button", { name: "Done" }).click();
}

test("a file of events is imported, and a tracked one is listed with it", async ({ page }) => {
  await page.goto("/events");
  await page.getByRole("link", { name: "Import events" }).last().click();
  const buffer = Buffer.from(["user_id,time,event,page,price", ...rows].join("\n"));
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "log.csv", mimeType: "text/csv", buffer });
  await expect(page.getByRole("checkbox", { name: "price" })).toBeChecked();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Start the import" }).click();
  await expect(page.getByRole("group", { name: "Events added" })).toContainText(
    written(rows.length),
  );

  await page.goto("/events/tracking");
  await page.getByRole("button", { name: "Create a write key" }).click();
  const writeKey = await page.getByLabel("Write key", { exact: true }).inputValue();
  const batch = [
    { type: "track", userId: users[0].id, event: "share", properties: { via: "mail" } },
    { type: "track", event: "share", messageId: "nobody's" },
  ];
  await expect(await page.request.post("/v1/batch", { data: { writeKey, batch } })).toBeOK();
  await expect(page.getByRole("row", { name: /nobody's/ })).toBeVisible();
  await expect(page.getByText("No user · 1")).toBeVisible();

  await page.getByRole("tab", { name: "Catalogue" }).click();
  const buyers = countOf((events) => events.some(isBuy));
  await expect(page.getByRole("row", { name: /^buy/ }).getByRole("cell").nth(2)).toHaveText(
    written(buyers),
  );
  await page.getByRole("button", { name: "share", exact: true }).click();
  const mark = page.getByRole("combobox", { name: "Personal data: via" });
  await expect(mark).toHaveValue("Looks ordinary");
  const marked = page.waitForResponse(/markProperty/);
  await choose(page, "Personal data: via", "Personal");
  await marked;
  await page.reload();
  await expect(mark).toHaveValue("Personal");
  await expectAccessible(page);
  await page.goto(`/users?id=${users[0].id}`);
  const latest = page.getByRole("region", { name: "Latest events" }).getByRole("row");
  await expect(latest).toHaveCount(users[0].events.length + 2);
  await expect(latest.nth(1)).toContainText("via mail");
});

test("events, a sequence and a behaviour tag are counted on the canvas", async ({ page }) => {
  await page.goto("/tags");
  await page.getByRole("button", { name: "New tag" }).click();
  await page.getByRole("menuitem", { name: "Behaviour tag" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Views");
  await pick(dialog.getByRole("combobox", { name: "Event" }), "view");
  await expect(dialog.getByPlaceholder("All time")).toBeVisible();
  for (const days of ["Last 7 days", "Last 30 days"]) {
    await pick(dialog.getByLabel("Period").first(), days);
    await page.keyboard.press("Tab");
  }
  await pick(dialog.getByLabel("Separately for each").first(), "page");
  await page.keyboard.press("Tab");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("group", { name: "Users with a value" })).toContainText(
    written(countOf((events) => events.some(isView))),
  );

  const canvas = new Canvas(page);
  const { inspector } = canvas;
  await canvas.open();
  await canvas.item("Views").click();
  await expect(canvas.node("Views")).toContainText("Choose the page");
  await choose(page, "page", "pricing");
  await choose(page, "window", "7d");
  await inspector.getByLabel("Lower limit").fill("2");
  await canvas.expectCount("Views", countOf(viewedPricingTwice));

  await canvas.item("view").click();
  await pick(inspector.getByPlaceholder("Filter by a property"), "page");
  await expect(canvas.node("view")).toContainText("Choose at least one value");
  await pick(inspector.getByPlaceholder("Choose or type values"), "pricing");
  await page.keyboard.press("Tab");
  await inspector.getByLabel("When").selectOption("7");
  await inspector.getByLabel("Lower limit").fill("2");
  await canvas.expectCount("view", countOf(viewedPricingTwice));
  await expectAccessible(page);

  await canvas.item("Sequence").click();
  for (const event of ["view", "buy"]) await pick(inspector.getByPlaceholder("Add a step"), event);
  await canvas.expectCount("view → buy", countOf(viewedThenBought));
  await canvas.expectCount(
    "Result",
    countOf((events) => viewedPricingTwice(events) && viewedThenBought(events)),
  );
  await canvas.saveAs("Keen");
});

test("a step, a bar, a path and a cell are saved with the users that they show", async ({
  page,
}) => {
  await page.goto("/events/funnels");
  const dropped = countOf((events) => events.some(isView) && !viewedThenBought(events));
  await page.getByTitle("view, but not buy").click();
  await expectSaved(page, "Dropped", dropped);

  await pick(page.getByPlaceholder("Everyone"), "Dropped");
  await page.getByRole("tab", { name: "Top values" }).click();
  await page.getByTitle("Dropped · view (page is home)").click();
  await expectSaved(
    page,
    "At home",
    countOf((events) => events.some((event) => event.page === "home") && !viewedThenBought(events)),
  );

  const boughtLately = (events) => events.some((event) => isBuy(event) && event.daysAgo === 3);
  await page.goto("/events/trends");
  await pick(page.getByRole("combobox", { name: "Event" }), "buy");
  await pick(page.getByRole("combobox", { name: "Add up" }), "price");
  const revenue = users
    .flatMap(({ events }) => events)
    .reduce((sum, { price = 0 }) => sum + price, 0);
  await page.reload();
  await expect(page.getByRole("row", { name: /^Everyone/ })).toContainText(written(revenue));
  await page
    .locator("[_echarts_instance_] path[fill='#4353d9']")
    .filter({ visible: true })
    .last()
    .click();
  await expectSaved(page, "Bought lately", countOf(boughtLately));

  await page.getByRole("tab", { name: "Paths" }).click();
  // The page before has a table to show too.
  await expect(page.getByRole("heading", { name: "After view" })).toBeVisible();
  await page.getByRole("button", { name: "Show as a table" }).click();
  await page.getByTitle("step 1: view → buy").click();
  await expectSaved(
    page,
    "Bought at once",
    countOf((events) => {
      const first = events.findLast(isView);
      return events.some((event) => isBuy(event) && event.daysAgo === first?.daysAgo);
    }),
  );

  await page.getByRole("tab", { name: "Retention" }).click();
  await pick(page.getByRole("combobox", { name: "And came back to do" }), "buy");
  await page.getByText("Day", { exact: true }).click();
  await page.getByTitle("Day 17: buy").click();
  await expectSaved(
    page,
    "Came back",
    countOf((events) => events.findLast(isView)?.daysAgo === 20 && boughtLately(events)),
  );
});
