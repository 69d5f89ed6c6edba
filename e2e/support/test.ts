import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type Browser,
  type BrowserContext,
  test as base,
  expect,
  type Page,
  request,
} from "@playwright/test";
import type Axe from "axe-core";
import { serveCorral, startCorral } from "../../server/testing/bin";
import { copyEmptyDatabase } from "../../server/testing/empty-database";
import { Host, type Server } from "./servers";
import { Tab } from "./tab";

export { expect };

export const ADMIN = {
  name: "Admin",
  email: "admin@example.com",
  password: "a long test password",
};

type SignedInState = Awaited<ReturnType<BrowserContext["storageState"]>>;

export interface Corral {
  url: string;
  /** The one-time link that the admin was created through. */
  setupLink: string;
  signedIn: SignedInState;
  /** Runs a client command against this server, and gives what it printed with `--json`. */
  // biome-ignore lint/suspicious/noExplicitAny: tests read whatever a command printed
  cli(...args: string[]): Promise<any>;
}

interface TestFixtures {
  /**
   * "sample", the default, is a workspace with the sample data.
   * `test.use({ workspace: NAME })` with any other name gets an empty one.
   */
  workspace: string;
  corral: Corral;
}

interface WorkerFixtures {
  /** Variables for the server, for a spec that brings a service of its own. */
  serverEnv: Record<string, string>;
  /** Keeps the workspace of that name open until a test asks for another. */
  openWorkspace(name: string): Promise<Corral>;
  tab: Tab;
}

async function createAdmin(setupLink: string): Promise<SignedInState> {
  const { origin, searchParams } = new URL(setupLink);
  const api = await request.newContext({ extraHTTPHeaders: { origin } });
  const data = { ...ADMIN, token: searchParams.get("token") };
  await expect(await api.post(`${origin}/api/setup`, { data })).toBeOK();
  const state = await api.storageState();
  await api.dispose();
  return state;
}

async function createAdminInBrowser(browser: Browser, setupLink: string): Promise<SignedInState> {
  const page = await browser.newPage({ locale: "en-US" });
  await page.goto(setupLink);
  await page.getByLabel("Your name").fill(ADMIN.name);
  await page.getByLabel("E-mail").fill(ADMIN.email);
  await page.getByLabel(/^Password/).fill(ADMIN.password);
  await page.getByRole("button", { name: "Create the admin account" }).click();
  await page.waitForURL(new URL("/", setupLink).href);
  const state = await page.context().storageState();
  await page.close();
  return state;
}

async function runCommand(data: string, args: string[]): Promise<unknown> {
  const { code, stdout, stderr } = await startCorral(["--data", data, "--json", ...args]).ended;
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

/** Pages open on a real built server, signed in as its admin. An uncaught error fails the test. */
export const test = base.extend<TestFixtures, WorkerFixtures>({
  workspace: ["sample", { option: true }],
  serverEnv: [{}, { option: true, scope: "worker" }],

  openWorkspace: [
    async ({ browser, serverEnv }, use) => {
      let host: Host | undefined;
      let current: { name: string; data: string; server: Server; corral?: Corral } | undefined;

      /** The real command is part of the main job, and a server with variables of its own is not shared. */
      function serve(name: string, data: string): Promise<Server> {
        if (name === "main-job" || Object.keys(serverEnv).length > 0) {
          return serveCorral(data, name === "sample" ? ["--demo"] : [], serverEnv);
        }
        host ??= new Host();
        return host.serve(data, name === "sample");
      }

      async function closeCurrent(): Promise<void> {
        if (!current) return;
        const { name, data, server } = current;
        current = undefined;
        const { stderr } = await server.stop();
        await rm(data, { recursive: true, force: true });
        expect(stderr, `the log of the workspace "${name}"`).not.toContain('"level":"error"');
      }

      try {
        await use(async (name) => {
          if (current?.name === name && current.corral) return current.corral;
          await closeCurrent();
          const data = await mkdtemp(join(tmpdir(), "corral-e2e-"));
          await copyEmptyDatabase(data);
          const server = await serve(name, data);
          current = { name, data, server };
          const { url, setupLink } = server;
          // The form is part of the main job. The other specs only need its outcome.
          const signedIn = await (name === "main-job"
            ? createAdminInBrowser(browser, setupLink)
            : createAdmin(setupLink));
          current.corral = { url, setupLink, signedIn, cli: (...args) => runCommand(data, args) };
          return current.corral;
        });
      } finally {
        await closeCurrent().finally(() => host?.close());
      }
    },
    { scope: "worker", timeout: 600_000 },
  ],

  corral: [
    async ({ openWorkspace, workspace }, use) => use(await openWorkspace(workspace)),
    { timeout: 600_000 },
  ],

  baseURL: ({ corral }, use) => use(corral.url),
  storageState: ({ corral }, use) => use(corral.signedIn),

  tab: [
    async ({ browser }, use) => {
      const tab = new Tab(browser);
      await use(tab);
      await tab.close();
    },
    { scope: "worker" },
  ],

  context: ({ page }, use) => use(page.context()),

  page: async ({ tab, baseURL, storageState }, use) => {
    const page = await tab.open(baseURL);
    await page.context().addCookies((storageState as SignedInState).cookies);
    const errors: Error[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await use(page);
    expect(errors).toEqual([]);
    await tab.reset();
  },
});

const AXE = readFileSync(new URL(import.meta.resolve("axe-core/axe.min.js")), "utf8");
declare const axe: typeof Axe;

/** What axe rates serious or critical, by all its rules or `only` one. */
export async function findViolations(page: Page, only?: string): Promise<string[]> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(AXE);
  return page.evaluate(async (rule) => {
    // `region` is slow, and never rated above moderate.
    const { violations } = await axe.run({
      resultTypes: ["violations"],
      ...(rule ? { runOnly: [rule] } : { rules: { region: { enabled: false } } }),
    });
    const serious = violations.filter(
      ({ impact }) => impact === "serious" || impact === "critical",
    );
    return serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  }, only);
}

export async function expectAccessible(page: Page): Promise<void> {
  expect(await findViolations(page)).toEqual([]);
}
