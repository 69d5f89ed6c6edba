// Walks every page under app/, on data in which each name that a person can choose looks like markup.
import { readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { LOCALE_COOKIE } from "../components/ui/locale";
import { accessToPage } from "../server/shared/pages";
import { startMetaReceiver } from "../server/testing/receivers/meta";
import { IS_THOROUGH } from "../server/testing/thorough";
import { sha256 } from "./support/outreach";
import { HOSTILE, people, peopleCsv } from "./support/people";
import { expect, findViolations, test } from "./support/test";

test.use({ workspace: "every-page" });

const routes = readdirSync("app", { recursive: true, encoding: "utf8" })
  .filter((file) => /(^|\/)page\.tsx$/.test(file))
  .map((file) => `/${file.replace(/\(\w+\)\//g, "").replace(/\/?page\.tsx$/, "")}`)
  .sort();

const TAG = "<img src=y onerror=alert(2)>";
const AMOUNT = "<img src=z onerror=alert(3)>";
const EVENT = "<img src=w onerror=alert(4)>";
const query = (fields) => `?${new URLSearchParams(fields)}`;

const isOpen = (route) => accessToPage(route) === "open";

let audience: string;
let delivery: string;
let report: string;
let model: string;
let other: string;
let metric: string;
let merging: string;
let sync: string;
let meta: Awaited<ReturnType<typeof startMetaReceiver>>;

/** Where to open a route that needs a parameter, or has more to show with one. */
function addressesOf(route: string): string[] {
  const path = route
    .replace("/audiences/[id]", `/audiences/${audience}`)
    .replace("/deliveries/[id]", `/deliveries/${delivery}`)
    .replace("/deliveries/syncs/[id]", `/deliveries/syncs/${sync}`)
    .replace("/metrics/[id]", `/metrics/${metric}`)
    .replace("/reports/lookalikes/[id]", `/reports/lookalikes/${model}`)
    .replace("/reports/saved/[id]", `/reports/saved/${report}`);
  expect(path, "say here what the new route's parameter should be").not.toContain("[");
  const byProperty = query({ scope: JSON.stringify({ breakdown: { property: TAG } }) });
  const queries = {
    "/events": [query({ event: EVENT })],
    "/events/funnels": [byProperty],
    "/events/trends": [byProperty],
    "/reports": ["", query({ audience, tag: TAG })],
    "/reports/overlap": [
      query([
        ["audience", audience],
        ["audience", other],
      ]),
    ],
    "/reports/lift": [query({ delivery, tag: AMOUNT, by: TAG })],
    "/packages": [query({ audience })],
    "/data": ["", query({ edit: "kafka" })],
    "/data/lineage": [query({ node: `audience:${audience}` })],
    "/identity": ["", query({ report: merging })],
    "/tags": ["", query({ tag: TAG })],
    "/users": ["", query({ id: HOSTILE, audience })],
  }[route];
  return (queries ?? [""]).map((search) => path + search);
}

async function open(page: Page, address: string): Promise<void> {
  await page.goto(address);
  await expect(page.getByRole("heading").first()).toBeAttached();
  await page.waitForLoadState("networkidle");
  await expect(page.locator(".mantine-Skeleton-root, [aria-busy=true]")).toHaveCount(0);
}

test.beforeAll(async ({ corral, playwright }, info) => {
  const file = info.outputPath(`${HOSTILE}.csv`);
  const csv = peopleCsv.replace("city,age", `${TAG},${AMOUNT}`);
  await writeFile(
    file,
    `${csv}\n${HOSTILE},${HOSTILE},${HOSTILE},30,gold,no,2024-03-05,${HOSTILE}`,
  );
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
  // A second ID with values of its own makes the first a merged user.
  await writeFile(file, `id,email,${TAG}\n${TAG},${HOSTILE}@mail.example,${TAG}`);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
  await writeFile(file, `from,into\n${TAG},${HOSTILE}`);
  merging = (await corral.cli("merge", file)).jobId;
  // Both users do one event and then the other, so that every analysis has something to draw.
  const events = [HOSTILE, "000002"].flatMap((id) =>
    [EVENT, EVENT, HOSTILE].map((event, step) => {
      const time = new Date(Date.now() - (3 - step) * 86_900_000).toISOString();
      return [id, time, event, HOSTILE, step].join();
    }),
  );
  await writeFile(file, [`id,time,event,${TAG},${AMOUNT}`, ...events].join("\n"));
  await corral.cli("import", "events", file, "--id", "id", "--time", "time", "--event", "event");
  const root = {
    type: "except",
    include: { type: "tag", tag: TAG, in: [HOSTILE, "Lyon"] },
    exclude: { type: "range", tag: AMOUNT, gte: 60 },
  };
  const rule = JSON.stringify({ version: 1, root });
  audience = (await corral.cli("audience", "save", HOSTILE, rule)).id;
  report = (await corral.cli("tgi", audience, "--save", HOSTILE, "--cross", TAG, "--cross", AMOUNT))
    .id;
  const lookalike = ["--size", "50", "--name", TAG, "--use-defining-tags"];
  ({ id: other, modelId: model } = await corral.cli("lookalike", audience, ...lookalike));
  await corral.cli("export", audience, "--link");

  const api = await playwright.request.newContext({
    baseURL: corral.url,
    storageState: corral.signedIn,
    extraHTTPHeaders: { origin: corral.url },
  });
  async function post(path: string, data: object): Promise<{ id: string }> {
    const response = await api.post(`/api/v1${path}`, { data });
    await expect(response).toBeOK();
    return response.json();
  }
  const arms = [
    { name: TAG, percent: 80 },
    { name: AMOUNT, percent: 20, holdout: true },
  ];
  const outputs = [{ preset: "meta", idType: "email" }];
  delivery = (await post("/deliveries", { name: HOSTILE, audience, arms, outputs })).id;
  await post(`/audiences/${audience}/snapshots`, { name: HOSTILE });
  await post("/suppressions", { ids: ["000001"], note: HOSTILE });
  await post("/identity/blocked-values", { type: "email", value: HOSTILE, note: HOSTILE });
  await post("/identity/different-users", { ids: [HOSTILE, "000001"], note: HOSTILE });
  const query = `SELECT event, count() AS "${AMOUNT}" FROM events GROUP BY event`;
  const engagement = { event: EVENT, property: TAG, days: 7 };
  const definition = { name: HOSTILE, description: TAG, query, key: "event", cron: null };
  metric = (await post("/served-metrics", { ...definition, engagement })).id;

  // One sync has a rejected row, and another waits for approval on the delivery's page.
  meta = await startMetaReceiver();
  const refused = people.find(({ city, age, email }) => city === "Lyon" && age < 60 && email);
  meta.refused.add(sha256(refused.email.toLowerCase()));
  await post("/destinations", { name: HOSTILE, settings: meta.settings });
  await post("/destinations", { name: TAG, settings: meta.settings, needsApproval: true });
  sync = (await post(`/audiences/${audience}/sends`, { destination: HOSTILE, name: AMOUNT })).id;
  const [output] = (await (await api.get(`/api/v1/deliveries/${delivery}`)).json()).outputs;
  await post(`/outputs/${output.id}/syncs`, { destination: TAG, remoteName: TAG });
  await api.dispose();
});
test.afterAll(() => meta?.close());

// In Chinese, since the other specs are in English. Of all that axe checks, only contrast depends on the theme.
test("every page is accessible, and keeps text as text", async ({ page, context, corral }) => {
  test.setTimeout(400_000);
  page.on("console", (message) => {
    expect.soft(message.text()).not.toMatch(/MISSING_MESSAGE|FORMATTING_ERROR|INVALID_MESSAGE/);
  });
  const language = { name: LOCALE_COOKIE, value: "zh", url: corral.url };

  async function setTheme(colorScheme: "light" | "dark"): Promise<void> {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator("html")).toHaveAttribute("data-mantine-color-scheme", colorScheme);
    // axe would measure the colours halfway through their change.
    await page.waitForFunction(() =>
      document.getAnimations().every((animation) => !(animation instanceof CSSTransition)),
    );
  }

  async function check(address: string): Promise<void> {
    await open(page, address);
    expect.soft(new URL(page.url()).pathname).toBe(address.split("?")[0]);
    expect.soft(await findViolations(page), address).toEqual([]);
    expect.soft(await page.locator("[onerror]").count(), address).toBe(0);
    if (!IS_THOROUGH) return;
    await setTheme("dark");
    expect.soft(await findViolations(page, "color-contrast"), `${address}, dark`).toEqual([]);
    await setTheme("light");
  }

  await context.addCookies([language]);
  for (const route of routes.filter((route) => !isOpen(route))) {
    for (const address of addressesOf(route)) await check(address);
  }
  await check("/no-such-page");

  await context.clearCookies();
  await context.addCookies([language]);
  for (const route of routes.filter(isOpen)) await check(route);
});

test("every page says so when its data cannot be loaded", async ({ page }) => {
  const data = { httpStatus: 500, notice: { code: "", params: {}, message: "Out of order" } };
  const json = { error: { code: -32603, message: "", data } };
  // Not `page.route`, which turns the cache off, so that each page would compile all its scripts anew.
  await page.addInitScript((body) => {
    const real = window.fetch;
    window.fetch = async (address, options) =>
      String(address).includes("/api/trpc/")
        ? Response.json(body, { status: 500 })
        : real(address, options);
  }, json);
  // These load nothing before a person has done something.
  const idle = ["/forbidden", "/import", "/import/events"];
  await open(page, idle[0]);
  for (const route of routes.filter((route) => !isOpen(route) && !idle.includes(route))) {
    // As a link would, which spares starting the app again for each page.
    const address = addressesOf(route).at(-1);
    await page.evaluate((to) => window.next.router.push(to), address);
    await page.waitForURL(({ pathname }) => pathname === address.split("?")[0]);
    const alert = page.getByRole("alert").filter({ hasText: "Out of order" });
    await expect
      .soft(alert.getByRole("button", { name: "Try again" }).first(), route)
      .toBeVisible({ timeout: 6000 });
  }
});

test("a tag, value, audience or event named like markup is text in chart tooltips", async ({
  page,
}) => {
  async function hoverEveryChart(name: string): Promise<void> {
    const charts = await page.locator("[_echarts_instance_]").all();
    const tooltips: string[] = [];
    for (const chart of charts) {
      await chart.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await chart.boundingBox();
      for (let step = 1; step < 12; step++) {
        await page.mouse.move(x + width * 0.7, y + (height * step) / 12, { steps: 2 });
        tooltips.push(await chart.locator("> div").nth(1).textContent());
        expect(await page.locator("[onerror]").count()).toBe(0);
      }
    }
    expect(tooltips.join()).toContain(name);
  }

  await open(page, `/reports${query({ audience, tag: TAG })}`);
  await hoverEveryChart(`${HOSTILE}●${HOSTILE}`);
  await open(page, `/reports${query({ audience, tag: AMOUNT })}`);
  await hoverEveryChart(HOSTILE);
  await open(page, addressesOf("/events/trends")[0]);
  await hoverEveryChart(HOSTILE);
  await open(page, "/events/paths");
  await hoverEveryChart(EVENT);
  await open(page, `/metrics/${metric}`);
  await hoverEveryChart(AMOUNT);

  await open(page, `/audiences/${audience}`);
  await page.locator(".react-flow__node").filter({ hasText: TAG }).click();
  await expect(
    page.getByTestId("inspector").getByRole("checkbox", { name: HOSTILE }),
  ).toBeChecked();
  await expect(page.locator("[onerror]")).toHaveCount(0);
});
