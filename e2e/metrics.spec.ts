import { startOriginWarehouse } from "../server/testing/origin";
import { Canvas } from "./support/canvas";
import { choose, makeLink, pullLines } from "./support/journey";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "metrics" });
test.describe.configure({ mode: "serial" });

const TOPICS = ["Football", "Football", "Space", "Cooking", "Space", "Football"];
const reads = Array.from({ length: 240 }, (_, index) => ({
  userId: `u${(index * index) % 97}`,
  article: Math.floor(Math.sqrt(index % 36)),
  minutesAgo: 1 + (index % 5) * 1440,
}));
const readersOf = (keep) => [...new Set(reads.filter(keep).map(({ userId }) => userId))].sort();

test.beforeAll(async ({ corral, playwright }) => {
  const api = await playwright.request.newContext({
    baseURL: corral.url,
    storageState: corral.signedIn,
    extraHTTPHeaders: { origin: corral.url },
  });
  async function post(path: string, data: object) {
    const response = await api.post(path, { data });
    await expect(response).toBeOK();
    return response.json();
  }
  const origin = await startOriginWarehouse();
  try {
    await post("/api/v1/connections", origin.connection);
    const query = `SELECT concat('a', toString(number)) AS id, ['${TOPICS.join("','")}'][number + 1] AS topic FROM numbers(6)`;
    await post("/api/v1/sources", {
      name: "Articles",
      origin: { type: "query", connection: "dw", query },
      mapping: { type: "lookup", table: "articles", key: "id" },
    });
    const { jobId } = await post("/api/v1/sources/Articles/loads", {});
    await expect
      .poll(async () => (await (await api.get(`/api/v1/jobs/${jobId}`)).json()).state)
      .toBe("succeeded");
  } finally {
    await origin.stop();
  }
  const { key } = await post("/api/v1/keys", { name: "site", scopes: ["events:write"] });
  const batch = reads.map(({ userId, article, minutesAgo }) => ({
    type: "track",
    event: "Read",
    userId,
    properties: { article: `a${article}` },
    timestamp: new Date(Date.now() - minutesAgo * 60_000).toISOString(),
  }));
  await post("/v1/batch", { batch, writeKey: key });
  await api.dispose();
});

async function startFromTemplate(page, name) {
  await page.goto("/metrics");
  await page.getByRole("link", { name: "New metric" }).click();
  const template = page.getByRole("region", { name: "Template" });
  await template.getByText(name, { exact: true }).click();
  await choose(page, "Event", "Read");
  await choose(page, "Property that names the item", "article");
  await template.getByLabel("Days before today").fill("7");
  return template;
}

test("a hot topic becomes a package", async ({ page }) => {
  const template = await startFromTemplate(page, "Hot items");
  await template.getByLabel("Rank").selectOption("articles.topic");
  await template.getByRole("button", { name: "Use this template" }).click();
  await expect(page.getByRole("status").filter({ hasText: "3 rows" })).toBeVisible();
  await page.getByLabel("Name", { exact: true }).fill("Hot topics");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save" }).click();

  const fans = readersOf(({ article }) => TOPICS[article] === "Space");
  const row = page.getByRole("region", { name: "Ranking" }).getByRole("row", { name: /Space/ });
  await expect(row.getByRole("cell").nth(3)).toHaveText(String(fans.length));
  await expectAccessible(page);
  await row.getByRole("button", { name: "Open audience" }).click();
  const canvas = new Canvas(page);
  await expect(canvas.node("Read")).toContainText("article → topic is Space");
  await canvas.expectCount("Read", fans.length);
  await canvas.saveAs("Space fans");

  await canvas.node("Read").click();
  const { inspector } = canvas;
  await inspector.getByLabel("What to test of article").selectOption("Its own value");
  await inspector.getByLabel("What to test of article").selectOption("articles.topic");
  await choose(page, "Values of article", "Cooking");
  await canvas.expectCount(
    "Read",
    readersOf(({ article }) => TOPICS[article] === "Cooking").length,
  );
  await page.keyboard.press("Tab");
  await expectAccessible(page);

  const [, audience] = new URL(page.url()).pathname.split("/audiences/");
  await page.goto(`/packages?audience=${audience}`);
  await page.getByRole("button", { name: "New package" }).first().click();
  expect(await pullLines((await makeLink(page)).url)).toEqual(fans);
});

test("typed SQL is previewed, refused for a repeated key, and drawn as a chart", async ({
  page,
}) => {
  await page.goto("/metrics/new");
  const select =
    "SELECT event, toDate(time) AS day, count() AS reads FROM events GROUP BY event, day";
  await page.getByLabel("SQL").fill(select);
  await page.getByRole("button", { name: "Preview" }).click();
  await expect(page.getByRole("alert").filter({ hasText: "a key must be unique" })).toBeVisible();
  await page.getByLabel("Key", { exact: true }).selectOption("day");
  await expect(page.getByText("a key must be unique")).toBeHidden();
  await page.getByLabel("Name", { exact: true }).fill("Reads a day");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("img", { name: "reads by day" })).toBeVisible();
  await expect(page.getByRole("cell", { name: "48", exact: true })).toHaveCount(5);

  await page.getByRole("link", { name: "Edit" }).click();
  await page.getByLabel("SQL").fill("SELECT today() AS day FROM events");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("alert").filter({ hasText: "still served" })).toContainText(
    "240 rows have",
  );
  await expect(page.getByRole("cell", { name: "48", exact: true })).toHaveCount(5);
});

test("a user's features are looked up by their ID", async ({ page }) => {
  const template = await startFromTemplate(page, "User features");
  await template.getByRole("button", { name: "Use this template" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByLabel("Look up a user ID").fill("u4");
  await expect(page.getByRole("row", { name: /^u4/ }).getByRole("cell").nth(3)).toHaveText(
    String(reads.filter(({ userId }) => userId === "u4").length),
  );
  await page.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("row")).toHaveText([/Name/, /Hot topics/, /Reads a day.*Failed/]);
});
