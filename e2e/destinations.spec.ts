import type { Browser, Page } from "@playwright/test";
import { startMetaReceiver } from "../server/testing/receivers/meta";
import { Canvas, written } from "./support/canvas";
import { button, emailDigests, importPeople, sha256, submit } from "./support/outreach";
import { people } from "./support/people";
import { ADMIN, test as base, expect, expectAccessible } from "./support/test";

const test = base.extend({
  meta: async ({ browserName: _ }, use) => {
    const meta = await startMetaReceiver();
    await use(meta);
    await meta.close();
    expect(meta.violations).toEqual([]);
  },
});
test.use({ workspace: "destinations" });
test.beforeAll(({ corral }, info) => importPeople(corral, info));

const livingIn = (...cities) => people.filter(({ city }) => cities.includes(city));
const figure = (within, name) => within.getByRole("group", { name, exact: true });

/** Invites an operator, and gives their own browser, signed in. */
async function joinAsOperator(admin: Page, browser: Browser, origin: string): Promise<Page> {
  const headers = { origin };
  const invitation = await admin.request.post("/api/v1/invitations", {
    headers,
    data: { email: "operator@example.com", role: "operator" },
  });
  await expect(invitation).toBeOK();
  const token = new URL((await invitation.json()).url).searchParams.get("token");
  const page = await browser.newPage({
    baseURL: origin,
    storageState: { cookies: [], origins: [] },
  });
  const data = { token, name: "Operator", password: ADMIN.password };
  await expect(await page.request.post("/api/join", { headers, data })).toBeOK();
  return page;
}

test("an audience goes from the canvas to Meta once it is approved, and is emptied there", async ({
  page,
  browser,
  corral,
  meta,
}) => {
  const dialog = page.getByRole("dialog");
  const canvas = new Canvas(page);
  const operator = await joinAsOperator(page, browser, corral.url);
  const approval = operator.getByRole("region", { name: "Waiting for approval" });
  const latestRun = page.getByRole("region", { name: "Runs" }).getByRole("row").nth(1);
  const atMeta = () => meta.members("Coast").sort();

  const lyon = livingIn("Lyon");
  const [optedOut, refused] = lyon.filter(({ email }) => email);
  const sendable = (...cities) =>
    emailDigests(livingIn(...cities).filter((one) => one !== optedOut));
  const refusedDigest = sha256(refused.email.toLowerCase());
  meta.refused.add(refusedDigest);
  const suppression = { headers: { origin: corral.url }, data: { ids: [optedOut.id] } };
  await expect(await page.request.post("/api/v1/suppressions", suppression)).toBeOK();

  await test.step("setting up ends with a test, which finds a wrong token", async () => {
    await page.goto("/deliveries/destinations");
    await button(page, "New destination").click();
    await dialog.getByRole("button", { name: /^Meta/ }).click();
    await dialog.getByLabel(/^Name/).fill("Ads");
    await dialog.getByLabel("Ad account ID").fill(meta.settings.accountId);
    await dialog.getByLabel("Access token").fill("wrong");
    await button(dialog, "Advanced settings").click();
    await dialog.getByLabel("API address").fill(meta.settings.endpoint);
    await dialog.getByRole("switch", { name: "Require approval" }).check();
    await expectAccessible(page);
    await button(dialog, "Save and test").click();
    await expect(dialog.getByRole("alert")).toContainText("did not let Corral in");
    await button(dialog, "Change the settings").click();
    await dialog.getByLabel("Access token").fill(meta.settings.accessToken);
    await button(dialog, "Save and test").click();
    await expect(dialog).toContainText("The connection works");
    await submit(page, "Done");
  });

  await canvas.open();
  await canvas.dropAt("city", 150, 150);
  await canvas.tick("Lyon");
  await expect(button(page, "Send to…")).toBeDisabled();
  await canvas.saveAs("Coast");
  const canvasAddress = page.url();

  await test.step("the preview says who is left out, and why", async () => {
    await button(page, "Send to…").click();
    const withoutEmail = lyon.filter(({ email }) => !email).length;
    await expect(figure(dialog, "To add")).toHaveText(`To add${written(sendable("Lyon").length)}`);
    await expect(figure(dialog, "Left out")).toHaveText(`Left out${written(withoutEmail + 1)}`);
    await expect(figure(dialog, "On the suppression list")).toHaveText(/−1$/);
    await expect(figure(dialog, "Without this ID")).toContainText(`−${written(withoutEmail)}`);
    await expectAccessible(page);
    await submit(page, "Ask for approval");
    await expect(page.getByRole("heading", { name: "Ads · Coast" })).toBeVisible();
  });
  const syncAddress = page.url();

  await test.step("nothing is sent until a second account approves", async () => {
    await page.getByRole("link", { name: "Review" }).click();
    await expect(page.getByText("so a second account has to approve it")).toBeVisible();
    await expect(button(page, "Approve")).toBeHidden();
    expect(meta.audiences).toEqual([]);
    await operator.goto(page.url());
    await expect(figure(approval, "Members of the audience")).toContainText(written(lyon.length));
    await button(approval, "Approve").click();
    await expect(approval).toBeHidden();
  });

  await test.step("a rejected row is no plain success, and can be tried again", async () => {
    await page.goto(syncAddress);
    await expect(latestRun).toContainText("Partly rejected");
    expect(atMeta()).toEqual(sendable("Lyon").filter((digest) => digest !== refusedDigest));
    await expect(page.getByRole("row", { name: refusedDigest })).toContainText("Invalid format");
    meta.refused.clear();
    await button(page, "Try them again").click();
    await expect(page.getByRole("region", { name: "Rejected rows" })).toBeHidden();
    await expect(latestRun.getByText("Sent", { exact: true })).toBeVisible();
    expect(atMeta()).toEqual(sendable("Lyon"));
  });

  await test.step("a change to the rule waits for approval too", async () => {
    await page.goto(canvasAddress);
    await canvas.node("city").click();
    await canvas.tick("Porto");
    await button(page, "Save").click();
    await expect(dialog.getByRole("listitem")).toContainText("Needs approval");
    await submit(page, "Save");
    await expect(page.getByText("Saved as version 2")).toBeVisible();
    await button(page, "Send to…").click();
    await expect(dialog).toContainText("This runs the existing sync");
    await expect(figure(dialog, "To add")).toHaveText("To add0");
    await submit(page, "Run again");
    await expect(latestRun.getByText("Sent", { exact: true })).toBeVisible();
    expect(atMeta()).toEqual(sendable("Lyon"));

    await operator.reload();
    await expect(approval).toContainText("Now also: Porto");
    await expect(figure(approval, "Would join")).toContainText(written(livingIn("Porto").length));
    await button(approval, "Approve").click();
    await expect.poll(atMeta).toEqual(sendable("Lyon", "Porto"));
    await operator.close();
    await page.reload();
    await expect(figure(page, "Members accepted")).toContainText(written(atMeta().length));
  });

  await test.step("a changed address has to be confirmed as a move", async () => {
    await page.goto("/deliveries/destinations");
    await button(page, "Edit").click();
    await button(dialog, "Advanced settings").click();
    await dialog.getByLabel("API address").fill(`${meta.settings.endpoint}/`);
    await dialog.getByLabel("Access token").fill(meta.settings.accessToken);
    await button(dialog, "Save and test").click();
    await expect(dialog.getByRole("alert")).toContainText("confirm the move");
    await dialog.getByRole("checkbox", { name: "It has moved" }).check();
    // A move is refused during a run, and the delivery may start one at any time.
    await expect(async () => {
      await button(dialog, "Save and test").click();
      await expect(dialog).toContainText("Connection test", { timeout: 10_000 });
    }).toPass();
    await expect(dialog).toContainText("The connection works");
    await page.goto(syncAddress);
  });

  await test.step("deleting asks whether to empty the remote audience", async () => {
    await button(page, "More actions").click();
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await expect(button(dialog, "Delete the sync")).toBeDisabled();
    await dialog.getByRole("radio", { name: "Empty it" }).check();
    await submit(page, "Delete the sync");
    await expect(page.getByText("Everyone that it added has been removed")).toBeVisible();
    expect(atMeta()).toEqual([]);
  });
});
