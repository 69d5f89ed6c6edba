// Three systems know the same people by IDs of their own. The shop and the loyalty scheme share nothing directly:
// only the newsletter has both the shop's address and the scheme's phone number.
import { readFile, writeFile } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { type Corral, expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "identity" });
test.describe.configure({ mode: "serial" });

const JUNK = "none@example.com";

const people = Array.from({ length: 120 }, (_, n) => ({
  shop: n % 4 === 3 ? undefined : `shop-${n}`,
  news: n % 3 === 2 ? undefined : `news-${n}`,
  card: n % 2 === 1 ? undefined : `card-${n}`,
  email: `person${n}@mail.example`,
  // Some would not tell the shop their address.
  shopEmail: n % 10 === 0 ? JUNK : `Person${n}@Mail.example`,
  phone: `+49151${52_340_017 + 37 * n}`,
  bought: n % 7 === 0 ? "never" : "online",
  topic: n % 5 === 1 ? "travel" : "food",
  tier: n % 8 === 2 ? "basic" : "gold",
  shopCity: "Lyon",
  cardCity: n % 6 === 0 ? "Oslo" : "Lyon",
}));
const inShop = people.filter(({ shop }) => shop);
const inNews = people.filter(({ news }) => news);
const inScheme = people.filter(({ card }) => card);
const ids = inShop.length + inNews.length + inScheme.length;

const groups = inNews
  .map((person) => {
    const joined = [person.shopEmail !== JUNK && person.shop, person.news, person.card];
    return { ...person, ids: joined.filter(Boolean) };
  })
  .filter((group) => group.ids.length > 1);
const grouped = groups.flatMap((group) => group.ids).length;
const usersAfter = ids - grouped + groups.length;
const whole = groups.filter((group) => group.ids.length === 3);
const wanted = whole.filter(
  ({ bought, topic, tier }) => bought === "online" && topic === "food" && tier === "gold",
);
const movers = whole.filter(({ shopCity, cardCity }) => shopCity !== cardCity);
const mover = movers.find((person) => wanted.includes(person));

const RULE = JSON.stringify({
  version: 1,
  root: {
    type: "and",
    children: [
      { type: "tag", tag: "bought", in: ["online"] },
      { type: "tag", tag: "topic", in: ["food"] },
      { type: "tag", tag: "tier", in: ["gold"] },
    ],
  },
});

const region = (within: Page | Locator, name: string): Locator =>
  within.getByRole("region", { name, exact: true });
const figure = (within: Page | Locator, name: string): Locator =>
  within.getByRole("group", { name, exact: true });
const press = (within: Page | Locator, name: string): Promise<void> =>
  within.getByRole("button", { name, exact: true }).click();

async function expectCounts(corral: Corral, count: number, everyone: number): Promise<void> {
  expect(await corral.cli("estimate", RULE)).toMatchObject({ count, everyone });
}

async function write(name: string, rows: unknown[][]): Promise<string> {
  const file = test.info().outputPath(name);
  await writeFile(file, rows.map((row) => row.join()).join("\n"));
  return file;
}

test.beforeAll(async ({ corral }) => {
  async function load(name: string, types: string[], rows: unknown[][]): Promise<void> {
    const identifiers = types.flatMap((type) => ["--identifier", `${type}=${type}`]);
    await corral.cli("import", "users", await write(name, rows), "--id", "id", ...identifiers);
  }
  const shop = inShop.map((own) => [own.shop, own.shopEmail, own.bought, own.shopCity]);
  const news = inNews.map((own) => [own.news, own.email, own.phone, own.topic]);
  const scheme = inScheme.map((own) => [own.card, own.phone, own.tier, own.cardCity]);
  await load("shop.csv", ["email"], [["id,email,bought,city"], ...shop]);
  await load("newsletter.csv", ["email", "phone"], [["id,email,phone,topic"], ...news]);
  await load("loyalty.csv", ["phone"], [["id,phone,tier,city"], ...scheme]);
  await corral.cli("audience", "save", "In all three", RULE);
});

test("three systems' users are previewed, merged through a chain, and restored", async ({
  page,
  corral,
}) => {
  const dialog = page.getByRole("dialog");
  const cities = await corral.cli("tags", "city");
  await page.goto("/users");
  await page.getByRole("tab", { name: "Identity" }).click();
  await press(page, "Merge users");
  await dialog.getByRole("checkbox", { name: "E-mail" }).check();
  await dialog.getByRole("checkbox", { name: "Phone" }).check();
  await press(dialog, "Preview");

  await expect(figure(dialog, "Users before")).toHaveText(`Users before${ids}`);
  await expect(figure(dialog, "Users after")).toHaveText(`Users after${usersAfter}`);
  await expect(dialog).toContainText(`${whole.length} groups of 3 IDs`);
  await expect(region(dialog, "Audiences that change").getByRole("cell")).toHaveText([
    "In all three",
    "0",
    `${wanted.length}`,
  ]);
  await expect(region(dialog, "Tags that disagree").getByRole("cell")).toHaveText([
    "city",
    `${movers.length}`,
  ]);
  const junk = region(dialog, "Values held back").getByRole("row", { name: JUNK });
  await expect(junk.getByRole("cell").nth(1)).toHaveText(
    `${inShop.filter(({ shopEmail }) => shopEmail === JUNK).length}`,
  );
  await expectAccessible(page);
  await press(junk, "Block");
  await expect(junk).toContainText("Blocked");
  await expectCounts(corral, 0, ids);

  await press(dialog, `Merge ${grouped} users into ${groups.length}`);
  await expect(dialog).toContainText(`${grouped} users became ${groups.length}.`);
  await press(dialog, "Done");
  await expect(figure(page, "Users")).toHaveText(`Users${usersAfter}`);
  await expect(region(page, "Blocked values").getByRole("row")).toHaveCount(2);
  await expect(region(page, "Duplicates that remain")).toContainText(JUNK);
  await expect(region(page, "Largest groups")).toHaveCount(0);
  await expectCounts(corral, wanted.length, usersAfter);

  // The ID that came first survives, and that is the shop's.
  await page.goto(`/users?id=${mover.card}`);
  await expect(page.getByRole("heading", { name: mover.shop })).toBeVisible();
  await expect(page.getByText(`“${mover.card}” was merged into “${mover.shop}”`)).toBeVisible();
  const parts = region(page, "Made of 3 IDs");
  await expect(parts).toContainText(mover.email);
  await expect(parts).toContainText(mover.phone.slice(1));
  await expect(region(page, "Tags")).toContainText(`tiergoldFrom ${mover.card}`);
  await expect(region(page, "Tags")).toContainText(
    `city${mover.shopCity}From ${mover.shop}Not used: ${mover.cardCity}, from ${mover.card}`,
  );
  await expect(region(page, "Identifiers")).toContainText(`From ${mover.news}`);
  await expect(region(page, "Audiences")).toContainText("In all three");
  await expectAccessible(page);

  await press(parts.getByRole("row", { name: new RegExp(`^${mover.card} `) }), "Split off");
  await press(dialog, "Split off");
  await press(dialog, "Done");
  await expect(page.getByRole("heading", { name: mover.card })).toBeVisible();
  await expect(region(page, "Tags")).toHaveText(`Tagscity${mover.cardCity}tiergold`);
  await expectCounts(corral, wanted.length - 1, usersAfter + 1);

  await page.goto("/identity");
  await press(region(page, "History"), "Undo");
  await press(dialog, "Undo the merge");
  await expect(dialog).toContainText(`${ids - usersAfter - 1} users are separate again.`);
  await press(dialog, "Done");
  await expect(figure(page, "Users")).toHaveText(`Users${ids}`);
  await expect(region(page, "History")).toContainText("Undone");
  await expectCounts(corral, 0, ids);
  expect((await corral.cli("tags", "city")).values).toEqual(cities.values);

  const duplicates = region(page, "Duplicates that remain");
  await expect(duplicates).toContainText("out of date");
  await press(duplicates, "Look again");
  await expect(duplicates).toContainText(`${grouped} users could be merged into ${groups.length}.`);
  await expect(duplicates).not.toContainText("out of date");
});

test("pairs are merged from a user's page and from a file, but never two different people", async ({
  page,
  corral,
}) => {
  const dialog = page.getByRole("dialog");
  const [first, second, third, fourth, fifth] = inScheme.map(({ card }) => card);
  await page.goto(`/users?id=${first}`);
  await press(page, "Different from…");
  await dialog.getByLabel("The other user’s ID").fill(third);
  await press(dialog, "Mark as different");
  await expect(dialog).toHaveCount(0);

  await press(page, "Merge with…");
  await dialog.getByRole("textbox", { name: "The other user" }).fill(second);
  await dialog.getByRole("radio", { name: "The other user’s" }).check();
  await press(dialog, "Preview");
  await press(dialog, "Merge 2 users into 1");
  await press(dialog, "Done");
  await expect(page.getByRole("heading", { name: second })).toBeVisible();

  await page.goto("/identity");
  await expect(region(page, "Different people").getByRole("link")).toHaveText([first, third]);
  await press(page, "Merge users");
  await dialog.getByText("From a file of pairs").click();
  const pairs = [["from,into"], [third, second], [fourth, fifth], ["nobody", fifth]];
  await dialog.locator("input[type=file]").setInputFiles(await write("pairs.csv", pairs));
  await press(dialog, "Preview");
  await expect(figure(dialog, "Rejected rows")).toHaveText("Rejected rows2");
  const download = page.waitForEvent("download");
  await dialog.getByRole("link", { name: "Download the rejected rows" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toMatch(
    /\n2,.*different people.*\r?\n4,.*no user/,
  );

  // Both users of the good pair have a tier, so one user fewer will.
  const noFall = JSON.stringify({ type: "volume", fall: 1 });
  await corral.cli("quality", "add", noFall, "--tag", "tier", "--block");
  await press(dialog, "Merge 2 users into 1");
  await press(dialog, "Publish anyway");
  await expectCounts(corral, 0, ids - 1);
  await press(page.getByRole("dialog", { name: "Publish “pairs.csv” anyway?" }), "Publish anyway");
  await press(dialog, "Done");
  await expect(region(page, "History")).toContainText("pairs.csv");
  await expectCounts(corral, 0, ids - 2);
});

test("the rule is previewed before it is turned on or loosened, and then follows each load", async ({
  page,
  corral,
}) => {
  const dialog = page.getByRole("dialog");
  const rule = region(page, "Rule");
  await page.goto("/identity");
  await press(rule, "Turn on");
  await dialog.getByRole("checkbox", { name: "E-mail" }).check();
  await press(dialog, "Preview");
  await press(dialog, "Turn the rule on");
  await expect(rule).toContainText("OnSame E-mail");

  const twins = ["app-1", "app-2"].map((id) => [id, "late@mail.example"]);
  const file = await write("app.csv", [["id,email"], ...twins]);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
  // The pairs that were undone share addresses too, and are left apart.
  await expect(region(page, "History").getByRole("row", { name: "Automatic merge" })).toContainText(
    "1 user fewer",
    { timeout: 90_000 },
  );

  await press(rule, "Change the limits");
  await dialog.getByLabel("Most IDs in one user").fill("999");
  await press(dialog, "Save");
  await expect(dialog.getByRole("checkbox", { name: "E-mail" })).toBeChecked();
  await press(dialog, "Cancel");
  await expect(rule).toContainText("Off");
  await expect(rule).toContainText("999");
});

test("a user's page follows a merge that goes on in the background", async ({ page, corral }) => {
  const dialog = page.getByRole("dialog");
  const rows = [["id,plan"], ["desk-1", "free"], ["desk-2", "paid"]];
  await corral.cli("import", "users", await write("desk.csv", rows), "--id", "id");
  await page.goto("/users?id=desk-1");
  await press(page, "Merge with…");
  await dialog.getByRole("textbox", { name: "The other user" }).fill("desk-2");
  await press(dialog, "Preview");
  await expect(dialog).toContainText("2 users would become 1.");

  // The page hears nothing of the job until the dialog is closed, however soon the job ends.
  const closed = dialog.waitFor({ state: "detached" });
  await page.route(/jobs\.get/, (route) => closed.then(() => route.continue()));
  await press(dialog, "Merge 2 users into 1");
  await press(dialog, "Go on in the background");
  await expect(region(page, "Made of 2 IDs")).toContainText("desk-2");
});

test("a tag's form chooses the newest value for merged users", async ({ page, corral }) => {
  await page.goto("/tags?tag=plan");
  await press(page, "Edit");
  await page.getByText("The newest", { exact: true }).click();
  await press(page, "Save");
  await expect(page.getByText("The newest", { exact: true })).toHaveCount(0);
  await expect
    .poll(async () => (await corral.cli("tags", "plan")).values[0])
    .toMatchObject({ value: "paid", count: 1 });
});

test("an operator reads who is who, and only an admin removes the exceptions", async ({
  page,
  browser,
  corral,
}) => {
  const invited = await page.request.post("/api/v1/invitations", {
    data: { email: "operator@example.org", role: "operator" },
    headers: { origin: corral.url },
  });
  const storageState = { cookies: [], origins: [] };
  const operator = await browser.newPage({ baseURL: corral.url, storageState });
  await operator.goto((await invited.json()).url);
  await operator.getByLabel("Your name").fill("Operator");
  await operator.getByLabel(/^Password/).fill("a long test password");
  await press(operator, "Create my account");
  await operator.waitForURL("/");
  await operator.goto("/identity");
  await expect(region(operator, "History")).toContainText("pairs.csv");
  await expect(region(operator, "Duplicates that remain")).toContainText(JUNK);
  const changes = operator.getByRole("button", {
    name: /merge|undo|split|block|mark|different|turn|change|look again/i,
  });
  await expect(changes).toHaveCount(0);
  await operator.goto("/users?id=desk-2");
  await expect(region(operator, "Made of 2 IDs")).toBeVisible();
  await expect(changes).toHaveCount(0);
  await operator.close();

  await page.goto("/identity");
  for (const [card, button, none] of [
    ["Blocked values", "Unblock", "No value is blocked."],
    ["Different people", "Remove the mark", "No users are marked."],
  ]) {
    await press(region(page, card), button);
    await press(page.getByRole("dialog"), button);
    await expect(region(page, card)).toContainText(none);
  }
});
