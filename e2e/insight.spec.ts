import { writeFile } from "node:fs/promises";
import { choose } from "./support/journey";
import { countOf, peopleCsv } from "./support/people";
import { expect, test } from "./support/test";

test.use({ workspace: "insight" });

const isGold = ({ plan }) => plan === "gold";
const isYoung = ({ age }) => age < 30;
const inLyon = ({ city }) => city === "Lyon";
const written = (count) => count.toLocaleString("en");
const threeDigits = (number) => String(Number(number.toPrecision(3)));

test.beforeAll(async ({ corral }, info) => {
  const file = info.outputPath("people.csv");
  await writeFile(file, peopleCsv);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
  const lyon = { type: "tag", tag: "city", in: ["Lyon"] };
  for (const [name, root] of Object.entries({
    Young: { type: "range", tag: "age", lt: 30 },
    Gold: { type: "tag", tag: "plan", in: ["gold"] },
    Lyon: lyon,
    Elsewhere: { type: "not", child: lyon },
  })) {
    await corral.cli("audience", "save", name, JSON.stringify({ version: 1, root }));
  }
});

test("a region of an overlap is counted and saved", async ({ page, corral }) => {
  await page.goto("/reports");
  await page.getByRole("tab", { name: "Overlap" }).click();
  await page.getByPlaceholder("Choose two to 10").click();
  for (const name of ["Young", "Gold", "Lyon"]) await page.getByRole("option", { name }).click();
  await page.keyboard.press("Escape");

  const count = countOf((person) => isYoung(person) && isGold(person) && !inLyon(person));
  const name = "Young and Gold, but not Lyon";
  await expect(page.getByRole("row", { name })).toContainText(written(count));
  await expect(
    page.getByRole("region", { name: "Pairs" }).getByTitle("Gold and Lyon", { exact: true }),
  ).toContainText(written(countOf((person) => isGold(person) && inLyon(person))));

  await page
    .getByRole("button", { name: `${name}: ${count} users` })
    .locator("text")
    .click();
  await page.getByRole("dialog").getByLabel("Name").fill("Young gold");
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await expect(page.getByText(`Saved “Young gold” with ${count} members.`)).toBeVisible();
  expect((await corral.cli("overlap", "Young gold", "Lyon")).matrix[0]).toEqual([count, 0]);
});

test("a lookalike is trained, sized and saved", async ({ page, corral }) => {
  await page.goto("/reports/lookalikes");
  await choose(page, "Seed", "Gold");
  await page.getByRole("button", { name: "Train" }).click();

  // Gold is planted in Lyon, and its own tag is left out.
  const factors = page.getByRole("region", { name: "Main factors" });
  await expect(factors.getByRole("row").nth(1)).toContainText("Lyon", { timeout: 30_000 });
  await expect(factors).not.toContainText("plan");

  await page.getByLabel("Audience size", { exact: true }).fill("100");
  await page.getByRole("button", { name: "Save as an audience" }).click();
  await page.getByRole("button", { name: "Score and save" }).click();
  await expect(page.getByText("Saved “Like Gold” with 100 members.")).toBeVisible({
    timeout: 30_000,
  });
  expect((await corral.cli("overlap", "Like Gold", "Gold", "Lyon")).matrix[0]).toEqual([
    100, 0, 100,
  ]);

  await test.step("saving under the same name asks first", async () => {
    await page.getByRole("button", { name: "Done" }).click();
    await page.getByLabel("Audience size", { exact: true }).fill("50");
    await page.getByRole("button", { name: "Save as an audience" }).click();
    await page.getByRole("button", { name: "Score and save" }).click();
    await expect(page.getByText(/an earlier lookalike with 100 members/)).toBeVisible();
    await page.getByLabel("Replace the members of “Like Gold”").check();
    await page.getByRole("button", { name: "Score and save" }).click();
    await expect(page.getByText("Saved “Like Gold” with 50 members.")).toBeVisible({
      timeout: 30_000,
    });
  });
  await page.getByRole("link", { name: "Open the audience" }).click();
  await expect(page.getByText(/best candidates of a lookalike model/)).toBeVisible();
});

test("lift compares two audiences, and survives a reload", async ({ page }) => {
  await page.goto("/reports/lift");
  await page.getByText("Two audiences").click();
  await choose(page, "Treatment", "Lyon");
  await choose(page, "Control", "Elsewhere");
  await choose(page, "Tag or audience", "Gold");
  await choose(page, "Break down by", "churned");
  await page.reload();

  const rateAmong = (keep) => countOf((person) => keep(person) && isGold(person)) / countOf(keep);
  const pointsAmong = (keep) =>
    100 *
    (rateAmong((person) => keep(person) && inLyon(person)) -
      rateAmong((person) => keep(person) && !inLyon(person)));
  await expect(page.getByRole("group", { name: "Difference" })).toContainText(
    `+${threeDigits(pointsAmong(() => true))} points`,
  );
  await expect(page.getByRole("row", { name: /^Yes/ })).toContainText(
    `+${threeDigits(pointsAmong(({ churned }) => churned))} points`,
  );
  await expect(page.getByText(/higher in “Lyon” than in “Elsewhere”/)).toBeVisible();
  await expect(page.getByText(/Unless they were assigned at random/)).toBeVisible();
});
