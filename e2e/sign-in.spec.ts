import { ADMIN, expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "admin", storageState: { cookies: [], origins: [] } });

test("a visitor signs in, lands where they were going, and signs out", async ({ page, corral }) => {
  // Not the name that the server printed, as happens when people type the address.
  const url = corral.url.replace("127.0.0.1", "localhost");
  await page.goto(`${url}/jobs`);
  await page.getByLabel("E-mail").fill(ADMIN.email);
  await page.getByLabel("Password").fill("not the password");
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByText("The e-mail address or the password is wrong.")).toBeVisible();
  await expectAccessible(page);

  await page.getByLabel("Password").fill(ADMIN.password);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Jobs" })).toBeVisible();

  await page.getByRole("button", { name: "Account" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await page.waitForURL(`${url}/sign-in`);
  await page.goto(`${url}/tags`);
  await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
});

test("the set-up link works only once", async ({ page, corral }) => {
  await page.goto(corral.setupLink);
  await expect(page.getByText("this link no longer works")).toBeVisible();
});
