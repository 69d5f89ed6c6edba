import { hash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { Canvas } from "./support/canvas";
import { people, peopleCsv } from "./support/people";
import { expect, test } from "./support/test";

test.use({ workspace: "canvas" });

const root = {
  type: "except",
  include: {
    type: "or",
    children: [
      { type: "tag", tag: "city", in: ["Lyon"] },
      { type: "range", tag: "age", gte: 70 },
    ],
  },
  exclude: { type: "tag", tag: "churned", in: ["yes"] },
};

test("a user is found by a hash or from the canvas, and their membership explained", async ({
  page,
  corral,
}, info) => {
  const file = info.outputPath("people.csv");
  await writeFile(file, peopleCsv);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
  const { id } = await corral.cli(
    "audience",
    "save",
    "Reachable",
    JSON.stringify({ version: 1, root }),
  );
  const churner = people.find(
    ({ city, age, churned, email }) => city === "Lyon" && age < 70 && churned && email,
  );
  const explanation = page.getByTestId("explanation");

  async function lookUp(text) {
    await page.getByLabel("ID to look for").fill(text);
    await page.keyboard.press("Enter");
  }

  await page.goto("/");
  await page.getByRole("link", { name: "Users" }).click();
  await lookUp("nobody@example.com");
  await expect(page.getByText("Searched: User ID and E-mail")).toBeVisible();

  await lookUp(hash("sha256", churner.email.toLowerCase()));
  await expect(page.getByRole("heading", { name: churner.id })).toBeVisible();
  await expect(page.getByRole("region", { name: "Identifiers" })).toContainText(churner.email);
  await expect(page.getByRole("region", { name: "Tags" })).toContainText(`age${churner.age}`);
  await page.getByRole("combobox", { name: "Why in, or why not?" }).click();
  await page.getByRole("option", { name: "Reachable" }).click();
  await expect(explanation).toContainText("Not in “Reachable”");
  await expect(explanation.getByRole("listitem")).toHaveCount(5);
  await expect(explanation.getByRole("img", { name: "Does not match" })).toHaveCount(2);
  await expect(explanation.getByRole("listitem").filter({ hasText: "Reason" })).toHaveText([
    /Excluded by: churned is Yes/,
  ]);

  await new Canvas(page).open(id);
  await page.getByRole("button", { name: /^Show .* IDs/ }).click();
  await page.getByTestId("member-sample").getByRole("link").first().click();
  await expect(explanation).toContainText("In “Reachable”");

  await page.goto("/settings/audit");
  await expect(page.getByRole("row", { name: `User looked up ${churner.id}` })).toHaveCount(1);
});
