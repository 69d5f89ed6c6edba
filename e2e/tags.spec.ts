import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { countOf, peopleCsv } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "tags" });

const written = (count) => count.toLocaleString("en");
const inEurope = ({ city }) => city === "Lyon" || city === "Porto";

test.beforeAll(async ({ corral }) => {
  const directory = await mkdtemp(join(tmpdir(), "corral-tags-"));
  const file = join(directory, "people.csv");
  await writeFile(file, peopleCsv);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
  await rm(directory, { recursive: true });
  const root = { type: "tag", tag: "city", in: ["Lyon"] };
  await corral.cli("audience", "save", "Locals", JSON.stringify({ version: 1, root }));
});

test("values are merged with consent and labelled, and a tag in use stays", async ({
  page,
  corral,
}) => {
  await page.goto("/tags?tag=city");
  await page.getByRole("button", { name: "Label and merge values" }).click();
  const dialog = page.getByRole("dialog", { name: "Values of “city”" });
  await dialog.getByRole("checkbox", { name: "Lyon" }).check();
  await dialog.getByRole("checkbox", { name: "Porto" }).check();
  await dialog.getByRole("button", { name: "Merge 2 values" }).click();
  await expect(dialog.getByRole("alert")).toContainText("“Locals”");
  await dialog.getByRole("button", { name: "Apply anyway" }).click();
  await expect(dialog.getByRole("row", { name: /Lyon/ })).toContainText(written(countOf(inEurope)));
  await dialog.getByLabel("Label of Lyon").fill("Europe");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("listitem").filter({ hasText: "Europe" })).toBeAttached();
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Close" }).click();
  expect((await corral.cli("tags", "city")).values[0]).toMatchObject({
    label: "Europe",
    count: countOf(inEurope),
  });

  await page.getByRole("button", { name: "Delete" }).click();
  await page
    .getByRole("dialog", { name: "“city” is in use" })
    .getByRole("link", { name: "Locals" })
    .click();
  await expect(page.getByText("is Europe").first()).toBeVisible();
});

test("a derived tag is defined with live counts", async ({ page, corral }) => {
  await page.goto("/tags");
  await page.getByRole("button", { name: "New tag" }).click();
  await page.getByRole("menuitem", { name: "Derived tag" }).click();
  await page.getByLabel("Name").fill("Value tier");
  const gold = countOf(({ plan }) => plan === "gold");
  const rest = countOf(({ plan }) => plan !== "gold");

  const first = page.getByRole("group", { name: "Value 1" });
  await first.getByPlaceholder("Value 1").fill("High");
  await first.getByPlaceholder("Tag or audience").click();
  await page.getByRole("option", { name: "plan" }).click();
  await first.getByRole("checkbox", { name: "gold" }).check();
  await expect(first.getByRole("status")).toHaveText(`${written(gold)} users`);

  await page.getByRole("button", { name: "Add value" }).click();
  const second = page.getByRole("group", { name: "Value 2" });
  await second.getByPlaceholder("Value 2").fill("Other");
  await second.getByPlaceholder("Tag or audience").click();
  await page.getByRole("option", { name: "Everyone" }).click();
  await expect(second.getByRole("status")).toHaveText(`${written(rest)} users`);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Save" }).click();

  await expect(page.getByRole("dialog", { name: "Value tier" })).toContainText("plan is gold");
  expect((await corral.cli("tags", "value_tier")).values).toEqual([
    { value: "High", count: gold },
    { value: "Other", count: rest },
  ]);
});

test("tags are retyped, retired together and deleted", async ({ page, corral }) => {
  await page.goto("/tags?tag=age");
  await page.getByRole("button", { name: "Change kind" }).click();
  await page.getByRole("combobox", { name: "New kind" }).click();
  await page.getByRole("option", { name: "Single choice" }).click();
  await page.getByRole("button", { name: "Convert" }).click();
  await expect(page.getByRole("button", { name: "Label and merge values" })).toBeVisible({
    timeout: 60_000,
  });

  await page.goto("/tags?tag=street");
  await page.getByRole("button", { name: "Delete" }).click();
  await page
    .getByRole("dialog", { name: "Delete “street”?" })
    .getByRole("button", { name: "Delete" })
    .click();
  await expect(page.getByRole("row", { name: /street/ })).toBeHidden();

  await page.getByLabel("Select age").check();
  await page.getByLabel("Select visited").check();
  await page.getByRole("button", { name: "Change 2 tags" }).click();
  await page.getByRole("combobox", { name: "State" }).click();
  await page.getByRole("option", { name: "Retired" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /Retired/ })).toHaveCount(2);
  const { tags } = await corral.cli("tags");
  expect(
    tags.filter(({ state }) => state === "retired").map(({ key, kind }) => [key, kind]),
  ).toEqual([
    ["age", "choice"],
    ["visited", "date"],
  ]);
});
