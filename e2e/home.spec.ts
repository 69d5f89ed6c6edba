import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "home" });

test("an empty workspace offers the sample, and labels it as synthetic", async ({
  page,
  corral,
}) => {
  await page.goto("/");
  await expect(page.getByRole("link", { name: "Import a file" })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole("button", { name: "Load sample data" }).click();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expect(page.getByText("Synthetic sample data:")).toBeVisible({ timeout: 150_000 });

  const { count } = await corral.cli("estimate", '{"version":1,"root":{"type":"all"}}');
  await expect(page.getByRole("group", { name: "Users" })).toContainText(
    count.toLocaleString("en"),
  );
  // The audiences come last, after the sample's events and history.
  await expect(
    page.getByRole("region", { name: "Recent audiences" }).getByRole("link").nth(1),
  ).toBeVisible({ timeout: 150_000 });
  await expectAccessible(page);
});
