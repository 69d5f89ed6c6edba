import { LOCALE_COOKIE } from "../components/ui/locale";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "quality" });

const csvOf = (users, city = () => "Oslo") =>
  ["id,city", ...Array.from({ length: users }, (_, n) => `u${n},${city(n)}`)].join("\n");

async function importFile(page, content, mode) {
  await page.goto("/import");
  // A click only works once the page has come alive.
  await expect(async () => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser", { timeout: 1000 }),
      page.getByRole("button", { name: "Choose a file" }).click(),
    ]);
    await chooser.setFiles({
      name: "cities.csv",
      mimeType: "text/csv",
      buffer: Buffer.from(content),
    });
  }).toPass();
  await page.getByLabel("User ID", { exact: true }).selectOption({ label: "id" });
  if (mode) await page.getByRole("radio", { name: mode }).check();
  await page.getByRole("button", { name: "Start the import" }).click();
}

test("a load is held, looked into and overridden, in the wizard and on the quality page", async ({
  page,
  corral,
}) => {
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const dialog = page.getByRole("dialog");
  const users = page.getByRole("group", { name: "Users", exact: true });
  const cities = async () => (await corral.cli("tags", "city")).values;
  await importFile(page, csvOf(40));
  await expect(users).toHaveText("Users40");

  await importFile(page, csvOf(10), "Replace");
  await expect(page.getByRole("main").getByRole("alert")).toContainText(
    "“city” goes from 40 to 10 users",
  );
  await button("Failing rows").click();
  await expect(page.getByRole("region", { name: "Failing rows" }).getByRole("cell")).toHaveCount(
    30,
  );
  await expectAccessible(page);
  await button("Publish anyway").click();
  await button("Publish anyway", dialog).click();
  await expect(users).toHaveText("Users10");

  await page.goto("/data/quality");
  await expect(page.getByRole("region", { name: "Latest results" })).toContainText("Overridden");
  await button("Add a rule").click();
  await dialog.getByLabel("Tag or source").click();
  await page.getByRole("option", { name: "city" }).click();
  await dialog.getByLabel("Test").selectOption({ label: "Validity: allowed values" });
  await dialog.getByLabel("Values, one a line").fill("Oslo\nLima\n");
  await dialog.getByLabel("Hold the load").check();
  await expectAccessible(page);
  await button("Save", dialog).click();
  const rule = page.getByRole("row").filter({ hasText: "The value is one of Oslo, Lima" });
  await expect(rule).toContainText("Passed");

  const markup = "<img src=x onerror=alert(1)>";
  await importFile(
    page,
    csvOf(10, (n) => (n === 3 ? markup : "Lima")),
    "Update",
  );
  await expect(button("Back to the columns")).toBeVisible();
  await page.goto("/data/quality");
  const hold = page.getByRole("region", { name: "Held: cities.csv" });
  await button("Failing rows", hold).click();
  await expect(hold.getByRole("cell")).toHaveText(["u3", markup]);
  await expectAccessible(page);
  expect(await cities()).toEqual([{ value: "Oslo", count: 10 }]);

  await page.context().addCookies([{ name: LOCALE_COOKIE, value: "zh", url: corral.url }]);
  await page.reload();
  await expect(page.getByRole("region", { name: "已拦截：cities.csv" })).toContainText(
    "10 位用户中有 1 位用户不在允许的取值内",
  );
  await button("强制发布").click();
  await button("强制发布", dialog).click();
  await expect(page.getByRole("region", { name: "已拦截：cities.csv" })).toBeHidden();
  expect(await cities()).toEqual([
    { value: "Lima", count: 9 },
    { value: markup, count: 1 },
  ]);
});
