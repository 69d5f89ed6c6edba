import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startEngine } from "../server/warehouse/embedded/supervisor";
import { Shard } from "../server/warehouse/shard";
import { raw } from "../server/warehouse/sql";
import { test as base, expect, expectAccessible } from "./support/test";

const TABLES = [
  "CREATE DATABASE dw",
  `CREATE TABLE dw.profiles ENGINE = MergeTree ORDER BY user_id COMMENT 'One row a customer' AS
    SELECT number AS user_id, concat('u', number, '@example.com') AS email, ['Oslo', 'Lima', '北京'][number % 3 + 1] AS city,
      toUInt8(number % 2) AS vip, ['a|b', toString(number % 5)] AS likes, map('tea', number % 4, 'internal', 1) AS scores,
      (1, 2) AS point
    FROM numbers(300)`,
  `CREATE TABLE dw.traits ENGINE = MergeTree ORDER BY tag AS
    SELECT number % 100 AS user_id, 'level' AS tag, toString(intDiv(number, 100)) AS value FROM numbers(150)`,
];

const test = base.extend({
  workspace: ["sources", { scope: "worker" }],
  serverEnv: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const directory = await mkdtemp(join(tmpdir(), "corral-e2e-"));
      const engine = await startEngine({ directory });
      const shard = new Shard(new URL(engine.url));
      for (const statement of TABLES) await shard.run(raw(statement));
      await shard.close();
      await use({ CLICKHOUSE_URL: engine.url });
      await engine.kill();
      await rm(directory, { recursive: true, force: true });
    },
    { scope: "worker" },
  ],
});

base("on the embedded engine, the page says what warehouse tables need", async ({ page }) => {
  await page.goto("/import/tables");
  await expect(page.getByRole("tabpanel")).toContainText("CLICKHOUSE_URL=");
  await expect(page.getByRole("button", { name: "Add a table" })).toBeHidden();
});

test("tables are registered, loaded, corrected and removed", async ({ page, corral }) => {
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  await page.goto("/import/tables");
  await button("Add a table").click();
  await expect(page.getByRole("row")).toHaveText([/^Table/, /dw.profiles.*300/, /dw.traits/]);
  await button("dw.profiles").click();

  await expect(page.getByRole("region", { name: "The first rows" })).toContainText(
    "u1@example.com",
  );
  await expect(page.getByLabel("Import email as")).toHaveValue("identifier:email");
  await page.getByLabel("Kind of vip").selectOption({ label: "Yes/no" });
  await page.getByLabel("Tag key of vip").fill("member");
  await page.getByLabel("Load internal").uncheck();
  await page.getByLabel("Prefix of the tag keys").fill("score ");
  await expect(button("Save and load")).toBeDisabled();
  await page.getByRole("radio", { name: "Replace" }).check();
  await expectAccessible(page);
  await button("Save and load").click();

  const profiles = page.getByRole("region", { name: "profiles" });
  await expect(profiles.getByRole("group", { name: "Users", exact: true })).toContainText("300");
  const { tags } = await corral.cli("tags");
  expect(Object.fromEntries(tags.map(({ key, kind }) => [key, kind]))).toEqual({
    city: "choice",
    member: "boolean",
    likes: "choice",
    "score tea": "number",
  });
  expect((await corral.cli("tags", "likes")).values[0]).toEqual({ value: "a|b", count: 300 });

  // The long table has two levels for some users, which a number cannot hold.
  await button("Add a table").click();
  await button("dw.traits").click();
  await page.getByLabel("Kind of level").selectOption({ label: "Number" });
  await page.getByRole("radio", { name: "Update" }).check();
  await button("Save and load").click();
  const traits = page.getByRole("region", { name: "traits" });
  await expect(traits.getByRole("alert")).toContainText("several values of “level”");
  await expectAccessible(page);

  await button("Edit", traits).click();
  await page.getByLabel("Kind of level").selectOption({ label: "Multiple choice" });
  await button("Save").click();
  await button("Load now", traits).click();
  await expect(traits.getByRole("link", { name: "level" })).toBeVisible();
  expect((await corral.cli("tags", "level")).values).toEqual([
    { value: "0", count: 100 },
    { value: "1", count: 50 },
  ]);

  await button("Remove", profiles).click();
  await button("Remove", page.getByRole("dialog")).click();
  await expect(profiles).toBeHidden();
  await page.goto("/tags?tag=city");
  await expect(page.getByText("From dw.profiles")).toBeVisible();
});
