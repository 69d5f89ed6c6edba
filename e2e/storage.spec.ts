import { statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveCorral, startCorral } from "../server/testing/bin";
import { expect, expectAccessible, test } from "./support/test";

async function restoreAndResume(page, backup, ledger) {
  const data = await mkdtemp(join(tmpdir(), "corral-restored-"));
  let server;
  try {
    const restore = ["restore", backup, "--ledger", ledger, "--data", data];
    const { code, stderr } = await startCorral(restore).ended;
    expect(code, stderr).toBe(0);
    server = await serveCorral(data);

    // The session is in the backup, and cookies do not tell ports apart.
    await page.goto(`${server.url}/deliveries`);
    const banner = page.getByRole("status").filter({ hasText: "restored from a backup" });
    await expect(banner).toBeVisible();
    await expectAccessible(page);
    await banner.getByRole("button", { name: "Resume" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Resume" }).click();
    await expect(banner).toBeHidden();
    const workspace = await page.request.get(`${server.url}/api/v1/workspace`);
    expect(await workspace.json()).toMatchObject({ paused: false });
  } finally {
    await server?.stop();
    await rm(data, { recursive: true, force: true });
  }
}

test("an admin sees what takes up space, then takes, downloads, deletes and restores a backup", async ({
  page,
}) => {
  await page.goto("/settings/storage");
  const storage = page.getByRole("region", { name: "Storage" });
  await expect(storage.getByRole("row", { name: /^User IDs .* MB/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Tags in memory" })).toContainText(
    /(?<![\d,])([1-9]\d*) of \1 tags?(?!,)/,
  );

  const backups = page.getByRole("region", { name: "Backups" });
  await backups.getByRole("button", { name: "Back up now" }).click();
  const downloading = page.waitForEvent("download");
  await backups.getByRole("link", { name: "Download" }).click();
  const download = await downloading;
  expect(download.suggestedFilename()).toMatch(/^corral-\d{8}T\d{6}Z\.tar$/);
  const [{ bytes }] = (await (await page.request.get("/api/v1/backups")).json()).backups;
  expect(statSync(await download.path()).size).toBe(bytes);
  await expect(storage.getByRole("row", { name: /^Backups/ })).toBeVisible();
  await expectAccessible(page);

  await backups.getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(backups.getByText("The server holds no backup.")).toBeVisible();

  const [ledger] = await Promise.all([
    page.waitForEvent("download"),
    backups.getByRole("link", { name: "Ledger" }).click(),
  ]);
  await restoreAndResume(page, await download.path(), await ledger.path());
});

test("the content security policy stops markup that got into a page, and nothing of Corral's own", async ({
  page,
}) => {
  const blocked: string[] = [];
  await page.exposeFunction("report", (what: string) => blocked.push(what));
  await page.addInitScript(
    "addEventListener('securitypolicyviolation', (event) => report(event.effectiveDirective))",
  );
  await page.goto("/audiences/new");
  await expect(page.locator(".react-flow__node").first()).toBeVisible();
  await page.waitForLoadState("networkidle");
  expect(blocked).toEqual([]);

  await page.evaluate(() => {
    document.body.insertAdjacentHTML("beforeend", `<img src="data:," onerror="report('ran')">`);
  });

  await expect.poll(() => blocked).toEqual(["script-src-attr"]);
});
