import { writeFile } from "node:fs/promises";
import { Canvas, written } from "./support/canvas";
import { countOf, people, peopleCsv } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "canvas" });

const lyon = { type: "tag", tag: "city", in: ["Lyon"] };
const gold = { type: "tag", tag: "plan", in: ["gold"] };
const inLyon = ({ city }) => city === "Lyon";
const isGold = ({ plan }) => plan === "gold";
const goldInLyon = countOf((person) => inLyon(person) && isGold(person));

const save = (corral, name, root) =>
  corral.cli("audience", "save", name, JSON.stringify({ version: 1, root }));

async function openRule(page, corral, root) {
  const canvas = new Canvas(page);
  await canvas.open((await save(corral, test.info().title, root)).id);
  return canvas;
}

test.beforeAll(async ({ corral }, info) => {
  const file = info.outputPath("people.csv");
  await writeFile(file, peopleCsv);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
});

test("wiring by hand, with each unfinished node saying what it lacks", async ({ page }) => {
  const canvas = new Canvas(page);
  await canvas.open();
  await canvas.dropAt("city", 150, 250);
  await expect(canvas.node("city")).toContainText("Choose at least one value");
  await canvas.tick("Lyon");
  await canvas.dropAt("plan", 150, 550);
  await canvas.tick("gold");
  await canvas.expectCount("plan", countOf(isGold));

  await canvas.dropAt("Exclude", 420, 400);
  await canvas.wire("city", "Exclude");
  await canvas.wire("Exclude", "Result");
  await expect(canvas.node("Exclude")).toContainText("Connect who to exclude");
  await page.getByLabel("Audience name").fill("Unfinished");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("alert").filter({ hasText: "Connect who to exclude" })).toBeVisible();

  await canvas.wire("plan", "Exclude", "excluded");
  await canvas.expectCount("Result", countOf(inLyon) - goldInLyon);

  await canvas.dropAt("Union", 420, 650);
  await canvas.wire("Exclude", "Union");
  await canvas.wire("Union", "Exclude", "excluded");
  await expect(canvas.nodes.filter({ hasText: "In a cycle" })).toHaveCount(2);
  await expect(canvas.node("Result").getByTestId("count")).toHaveText("–");
  await canvas.expectCount("city", countOf(inLyon));
});

test("a drop on an edge, a switch of kind, switching off, undo and redo", async ({
  page,
  corral,
}) => {
  const canvas = await openRule(page, corral, lyon);
  const edge = await page.locator(".react-flow__edge").boundingBox();
  const frame = await canvas.frame.boundingBox();
  await canvas.dropAt(
    "plan",
    edge.x + edge.width / 2 - frame.x,
    edge.y + edge.height / 2 - frame.y,
  );
  await canvas.tick("gold");
  await canvas.expectCount("Result", goldInLyon);

  await canvas.node("Intersect").getByRole("button").click();
  await page.getByRole("menuitem", { name: "Union" }).click();
  const either = countOf((person) => inLyon(person) || isGold(person));
  await canvas.expectCount("Result", either);

  await canvas.node("city").click();
  await canvas.inspector.getByRole("button", { name: "Switch off" }).click();
  await canvas.expectCount("Result", countOf(isGold));
  await page.keyboard.press("Control+z");
  await canvas.expectCount("Result", either);
  await page.keyboard.press("Control+z");
  await canvas.expectCount("Intersect", goldInLyon);
  await page.keyboard.press("Control+Shift+z");
  await canvas.expectCount("Union", either);
});

test("an old count is marked as old, and its request is given up", async ({ page, corral }) => {
  const canvas = await openRule(page, corral, lyon);
  await canvas.expectCount("Result", countOf(inLyon));
  await canvas.node("city").click();

  await page.route("**/canvas.count", () => {}, { times: 1 });
  const held = page.waitForRequest("**/canvas.count");
  await canvas.tick("Porto");
  const request = await held;
  await expect(canvas.node("Result").getByTestId("count")).toHaveCSS(
    "text-decoration-line",
    "line-through",
  );

  const givenUp = page.waitForEvent("requestfailed", (failed) => failed === request);
  await canvas.tick("Accra");
  await givenUp;
  await canvas.expectCount(
    "Result",
    countOf(({ city }) => ["Lyon", "Porto", "Accra"].includes(city)),
  );
});

test("an audience opens and is edited while no count arrives", async ({ page, corral }) => {
  await page.route("**/canvas.count", () => {});
  const canvas = await openRule(page, corral, lyon);
  await canvas.node("city").click();
  await canvas.tick("Porto");
  await expect(canvas.node("city")).toContainText("is Lyon or Porto");
});

test("everything by keyboard", async ({ page }) => {
  const canvas = new Canvas(page);
  const { keyboard } = page;
  async function add(tag, field, text) {
    await keyboard.press("/");
    await expect(canvas.palette.getByRole("searchbox")).toBeFocused();
    await keyboard.type(`${tag}\n`);
    await expect(canvas.inspector.getByLabel(field)).toBeFocused();
    await keyboard.type(text);
    await expect(canvas.node(tag)).toContainText(text.trim());
    await keyboard.press("Escape");
    await expect(canvas.node(tag)).toBeFocused();
  }
  await canvas.open();
  await expect(canvas.item("city")).toBeVisible();
  await add("city", "Search values", "Lyon\n");
  await add("age", "Lower limit", "50");
  await canvas.expectCount(
    "Result",
    countOf((person) => inLyon(person) && person.age >= 50),
  );

  await keyboard.press("Enter");
  await canvas.inspector.getByRole("button", { name: "Disconnect Intersect" }).press("Enter");
  await canvas.expectCount("Result", countOf(inLyon));
  await canvas.inspector.getByRole("combobox", { name: "Connect to…" }).pressSequentially("Result");
  await expect(page.getByRole("option", { name: "Result" })).toHaveAttribute(
    "data-combobox-selected",
  );
  await keyboard.press("Enter");
  await canvas.expectCount(
    "Result",
    countOf(({ age }) => age >= 50),
  );

  await keyboard.press("Control+s");
  await keyboard.type("By keyboard\n");
  await expect(page.getByText("Saved as version 1")).toBeVisible();
});

test("pickers: search, a pasted list, relative dates, the histogram", async ({ page }) => {
  const canvas = new Canvas(page);
  await canvas.open();
  await canvas.dropAt("street", 150, 150);
  await canvas.inspector.getByLabel("Search values").fill("eet 255");
  await expect(canvas.inspector.getByRole("checkbox")).toHaveCount(1);
  await canvas.tick("Street 255");
  await canvas.inspector.getByRole("button", { name: "Paste a list" }).click();
  await page.getByLabel("One value a line").fill("street 1\nStreet 2\nNowhere");
  await page.getByRole("button", { name: "Add 3 values" }).click();
  await canvas.expectCount(
    "street",
    countOf(({ street }) => /^Street (1|2|255)$/.test(street)),
  );
  await expect(canvas.inspector.getByText("Nowhere · nobody")).toBeVisible();
  await expect(canvas.inspector.getByText("Nobody has “Nowhere”")).toBeVisible();

  await canvas.dropAt("visited", 150, 350);
  await canvas.inspector.getByRole("button", { name: "Last 30 days" }).click();
  await canvas.expectCount(
    "visited",
    countOf(({ daysSinceVisit }) => daysSinceVisit < 30),
  );

  await canvas.dropAt("age", 150, 550);
  await canvas.inspector.getByRole("slider", { name: "Start of the range" }).press("ArrowRight");
  const from = Number(await canvas.inspector.getByLabel("Lower limit").inputValue());
  expect(from).toBeGreaterThan(18);
  await canvas.expectCount(
    "age",
    countOf(({ age }) => age >= from),
  );
});

test("Not says that it includes users with no value, and offers to leave them out", async ({
  page,
  corral,
}) => {
  const canvas = await openRule(page, corral, { type: "not", child: lyon });
  await canvas.expectCount("Result", people.length - countOf(inLyon));
  await canvas.node("Not").click();
  await canvas.inspector
    .getByRole("button", { name: "Only users who have a value for city" })
    .click();
  await canvas.expectCount(
    "Result",
    countOf(({ city }) => city && city !== "Lyon"),
  );
});

test("the panel explains the rule, and names the condition that emptied it", async ({
  page,
  corral,
}) => {
  const root = {
    type: "except",
    include: { type: "and", children: [lyon, gold] },
    exclude: { type: "has", tag: "age" },
  };
  const canvas = await openRule(page, corral, root);
  await expect(page.getByText("Nobody is left after excluding “age has a value”")).toBeVisible();
  await expect(
    page.getByTestId("waterfall").getByRole("button", { name: /plan is gold/ }),
  ).toContainText(`−${written(countOf(inLyon) - goldInLyon)}`);

  await page.getByRole("tab", { name: "Rule" }).click();
  await expect(page.getByTestId("rule-words")).toHaveText(
    /All of these.*city is Lyon.*plan is gold.*but excluding/,
  );
  await page.getByText("RuleContent").click();
  expect(JSON.parse(await page.locator("pre").innerText())).toEqual({ version: 1, root });
  await page.getByText("SQL", { exact: true }).click();
  await expect(page.locator("pre").first()).toContainText("bitmap");

  await canvas.node("age").click();
  await page.keyboard.press("Control+e");
  await page.getByRole("tab", { name: "Summary" }).click();
  await page.getByRole("button", { name: "Show some user IDs" }).click();
  await expect(page.getByTestId("member-sample")).toBeVisible();
  const members = people.filter((person) => inLyon(person) && isGold(person));
  const sample = await page.getByTestId("member-sample").locator("code").allInnerTexts();
  expect(members.map(({ id }) => id)).toEqual(expect.arrayContaining(sample));
  await expect(page.getByRole("tabpanel").getByText("E-mail").locator("..")).toContainText(
    written(members.filter(({ email }) => email).length),
  );
});

test("several nodes are selected, combined, copied and pasted", async ({ page, corral }) => {
  const canvas = await openRule(page, corral, {
    type: "and",
    children: [lyon, gold, { type: "range", tag: "age", lt: 40 }],
  });
  await canvas.node("city").click();
  await canvas.node("plan").click({ modifiers: ["Control"] });
  await canvas.inspector.getByRole("button", { name: "Union" }).click();
  await canvas.expectCount(
    "Result",
    countOf((person) => (inLyon(person) || isGold(person)) && person.age < 40),
  );

  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  await page.keyboard.press("Control+v");
  await expect(canvas.nodes).toHaveCount(11);
  await expect(page.locator(".react-flow__minimap")).toBeVisible();
  await canvas.frame.press("Delete");
  await expect(canvas.nodes).toHaveCount(6);
});

test("a draft survives a reload, and meets a newer version with a conflict", async ({
  page,
  corral,
}) => {
  const canvas = await openRule(page, corral, lyon);
  await canvas.node("city").click();
  await canvas.tick("Porto");
  await save(corral, test.info().title, gold);
  await page.reload();
  await expect(canvas.node("city")).toContainText("is Lyon or Porto");

  await page.getByRole("button", { name: "Save", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("saved version 2");
  await page.getByRole("button", { name: "Discard mine, open theirs" }).click();
  await canvas.expectCount("plan", countOf(isGold));
  await canvas.node("plan").click();
  await canvas.tick("basic");
  await page.keyboard.press("Control+s");
  await expect(page.getByText("Saved as version 3")).toBeVisible();
});

test("two tabs each keep their own draft, and a closed tab's is found again", async ({
  page,
  corral,
}) => {
  const canvas = await openRule(page, corral, lyon);
  await canvas.node("city").click();
  await canvas.tick("Porto");
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  const other = new Canvas(tab);
  await other.expectCount("Result", countOf(inLyon));
  await other.node("city").click();
  await other.tick("Accra");
  await expect(other.node("city")).toContainText("is Lyon or Accra");
  await tab.goto("about:blank");
  await tab.close();

  await page.reload();
  await expect(canvas.node("city")).toContainText("is Lyon or Porto");
  await page.keyboard.press("Control+s");
  await expect(page.getByText("Saved as version 2")).toBeVisible();
  await page.reload();
  await expect(canvas.node("city")).toContainText("is Lyon or Accra");
});

test("labels are pasted, every match is selected, and a load is counted at once", async ({
  page,
  corral,
}, info) => {
  async function load(rows) {
    const file = info.outputPath("codes.csv");
    await writeFile(file, ["id,code", ...rows].join("\n"));
    await corral.cli("import", "users", file, "--id", "id");
  }
  await load(people.slice(0, 130).map(({ id }, n) => `${id},${n < 123 ? "k" : "x"}${n}`));
  const data = { labels: [{ value: "x125", label: "Student" }] };
  const headers = { "sec-fetch-site": "same-origin" };
  await expect(await page.request.patch("/api/v1/tags/code/values", { data, headers })).toBeOK();
  const canvas = await openRule(page, corral, { type: "tag", tag: "code", in: ["x129"] });
  await canvas.node("code").click();

  await canvas.inspector.getByRole("button", { name: "Paste a list" }).click();
  await page.getByLabel("One value a line").fill("student\nLate");
  await page.getByRole("button", { name: "Add 2 values" }).click();
  await canvas.expectCount("Result", 2);
  await expect(canvas.inspector.getByText("Late · nobody")).toBeVisible();
  await canvas.inspector.getByLabel("Search values").fill("k");
  await canvas.inspector.getByRole("button", { name: "Select all matches" }).click();
  await canvas.expectCount("Result", 125);

  await load([`${people[200].id},late`]);
  await canvas.expectCount("Result", 126);
  await expect(canvas.inspector.getByText("Late · nobody")).toBeHidden();
});

test("a saved audience is a node, and cannot be deleted while it is one", async ({
  page,
  corral,
}) => {
  await save(corral, "Gold plan", gold);
  const canvas = new Canvas(page);
  await canvas.open();
  await canvas.dropOn("Gold plan", "Result", "exclude");
  await canvas.expectCount("Result", people.length - countOf(isGold));
  await canvas.saveAs("Upsell");

  await page.goto("/audiences");
  await page
    .getByRole("row", { name: /^Gold plan/ })
    .getByRole("button", { name: "More actions" })
    .click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("Upsell");
});

test("a rule of 200 nodes opens tidy and is counted", async ({ page, corral }) => {
  const children = Array.from({ length: 66 }, (_, index) => ({
    type: "and",
    children: [{ type: "tag", tag: "street", in: [`Street ${index}`] }, gold],
  }));
  const canvas = await openRule(page, corral, { type: "or", children });
  await expect(canvas.nodes).toHaveCount(200);
  await canvas.expectCount(
    "Result",
    countOf((person) => isGold(person) && Number(person.street.slice(7)) < 66),
  );
  const boxes = await canvas.nodes.evaluateAll((nodes) =>
    nodes.map((node) => node.getBoundingClientRect().toJSON()),
  );
  const apart = (a, b) => a.right <= b.left || a.bottom <= b.top;
  expect(boxes.filter((a) => boxes.some((b) => a !== b && !apart(a, b) && !apart(b, a)))).toEqual(
    [],
  );
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`the editor is accessible in ${colorScheme}, and speaks Chinese`, async ({
    page,
    corral,
  }) => {
    await page.emulateMedia({ colorScheme });
    const canvas = await openRule(page, corral, {
      type: "except",
      include: lyon,
      exclude: { type: "range", tag: "age", lt: 30 },
    });
    await expect(page.getByTestId("waterfall")).toBeVisible();
    await expectAccessible(page);
    for (const title of ["city", "age", "Exclude"]) {
      await canvas.node(title).click({ position: { x: 40, y: 16 } });
      await expect(canvas.inspector.getByRole("status")).toHaveCount(0);
      await expectAccessible(page);
    }
    await page.getByRole("button", { name: "Language" }).click();
    await page.getByRole("menuitem", { name: "简体中文" }).click();
    await expect(canvas.node("age")).toContainText("小于 30");
  });
}
