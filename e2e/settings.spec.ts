import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "admin" });

test("an API key is shown once, keeps to its scopes, and can be revoked", async ({
  page,
  corral,
}) => {
  await page.goto("/settings/keys");
  await expect(page.getByText("No API keys yet")).toBeVisible();
  await page.getByRole("button", { name: "New API key" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("Dashboard");
  await dialog.getByLabel("Follow jobs").uncheck();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Create the key" }).click();
  const key = await dialog.getByText(/^corral_/).innerText();
  await dialog.getByRole("button", { name: "Done" }).click();

  const headers = { authorization: `Bearer ${key}` };
  const status = async (path) => (await fetch(`${corral.url}/api/v1${path}`, { headers })).status;
  expect([await status("/tags"), await status("/jobs")]).toEqual([200, 403]);
  await expect(page.getByText(key)).toHaveCount(0);

  const row = page.getByRole("row", { name: /Dashboard/ });
  await row.getByRole("button", { name: "Revoke" }).click();
  await dialog.getByRole("button", { name: "Revoke" }).click();
  await expect(row).toContainText("Revoked");
  expect(await status("/tags")).toBe(401);
  await expectAccessible(page);
});

test("the workspace's defaults are saved", async ({ page }) => {
  await page.goto("/settings");
  for (const [name, typed, option] of [
    ["Time zone", "Oslo", "Europe/Oslo"],
    ["Default country or region", "Norw", "Norway (NO)"],
  ]) {
    await page.getByRole("combobox", { name }).fill(typed);
    await page.getByRole("option", { name: option }).click();
  }
  await page.getByLabel("Retention (days)").fill("45");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("The settings were saved.")).toBeVisible();

  const saved = await (await page.request.get("/api/v1/workspace")).json();
  expect(saved).toMatchObject({ timeZone: "Europe/Oslo", defaultCountry: "NO", retentionDays: 45 });
});
