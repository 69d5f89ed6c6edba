import { readFile, writeFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { choose, reportCells } from "./support/journey";
import { countOf, people, peopleCsv } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "reports" });

const isGold = ({ plan }) => plan === "gold";
const inLyon = ({ city }) => city === "Lyon";
const written = (count) => count.toLocaleString("en");

let address: string;

async function exported(page: Page, item: RegExp): Promise<Buffer> {
  await page.getByRole("button", { name: "Export" }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: item }).click();
  return readFile(await (await download).path());
}

test.beforeAll(async ({ corral }, info) => {
  const file = info.outputPath("people.csv");
  await writeFile(file, peopleCsv);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
  const save = async (name, root) =>
    (await corral.cli("audience", "save", name, JSON.stringify({ version: 1, root }))).id;
  const young = await save("Young", { type: "range", tag: "age", lt: 30 });
  const gold = await save("Gold", { type: "tag", tag: "plan", in: ["gold"] });
  address = `/reports?audience=${young}&audience=${gold}&focus=${gold}`;
});

test("a trait is read, narrowed to and opened on the canvas", async ({ page }) => {
  await page.goto(address);
  const portrait = page.getByRole("region", { name: "Portrait" });
  const both = countOf((person) => isGold(person) && inLyon(person));
  const lyon = portrait.getByRole("button", { name: /have city “Lyon”/ });
  const share = both / countOf((person) => isGold(person) && person.city);
  await expect(lyon).toContainText(`${Number((100 * share).toFixed(1))}% of those with this tag`);
  await expect(portrait).toContainText("Nothing sets this audience apart");

  await test.step("the switch takes shares of all members", async () => {
    await page.getByText("All members", { exact: true }).click();
    await expect(lyon).toContainText(
      `${Number(((100 * both) / countOf(isGold)).toFixed(1))}% of members`,
    );
  });

  await test.step("an audience keeps its colour when another leaves", async () => {
    const swatch = portrait
      .getByRole("heading", { name: "Gold" })
      .locator(".mantine-ColorSwatch-colorOverlay");
    const colour = await swatch.evaluate((element) => getComputedStyle(element).backgroundColor);
    await page.locator(".mantine-MultiSelect-pill", { hasText: "Young" }).locator("button").click();
    await expect(portrait.getByRole("heading", { name: "Young" })).toBeHidden();
    await expect(swatch).toHaveCSS("background-color", colour);
  });

  await test.step("a chart's label narrows the audience, and Back widens it", async () => {
    await page
      .getByRole("img", { name: /leading findings/ })
      .getByText("Lyon")
      .click();
    await page.getByRole("menuitem", { name: "Narrow the audience to this" }).click();
    await expect(page.getByText(`Gold ${written(both)}`)).toBeVisible();
    await page.goBack();
    await expect(page.getByText(`Gold ${written(countOf(isGold))}`)).toBeVisible();
  });

  await test.step("a cell of the cross-tab opens on the canvas", async () => {
    await choose(page, "Tag down", "city");
    await choose(page, "Tag across", "churned");
    const count = countOf((person) => isGold(person) && inLyon(person) && person.churned);
    const cell = page
      .getByRole("region", { name: "Cross-tab" })
      .getByRole("row", { name: /Lyon/ })
      .getByRole("button", { name: new RegExp(`\\b${count} ·`) });
    // The window's edge cuts through the cell, so the corner that its menu hangs from is out of sight.
    await cell.evaluate((element) =>
      window.scrollBy(0, element.getBoundingClientRect().bottom - window.innerHeight - 10),
    );
    const { x, y } = await cell.boundingBox();
    await page.mouse.click(x + 5, y + 5);
    await expect(page.getByRole("menu")).toBeInViewport({ ratio: 0.99 });
    await page.getByRole("menuitem", { name: "Open on the canvas" }).click();
    await expect(page.locator(".react-flow__node", { hasText: "Result" })).toContainText(
      written(count),
    );
  });
});

test("a report is saved, exported, printed, rerun and compared", async ({ page, corral }, info) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto(address);
  await page.getByRole("button", { name: "Save report" }).click();
  await page.getByLabel("Name").fill("First quarter");
  await page.getByRole("button", { name: "Run and save" }).click();
  await expect(page.getByRole("region", { name: "Audiences side by side" })).toContainText("Lyon");
  await expect(page.getByRole("heading", { name: "First quarter" })).toBeVisible();

  await test.step("its figures stay when Porto goes gold", async () => {
    const file = info.outputPath("upgrades.csv");
    const upgrades = people.filter(({ city }) => city === "Porto").map(({ id }) => `${id},gold`);
    await writeFile(file, ["id,plan", ...upgrades].join("\n"));
    await corral.cli("import", "users", file, "--id", "id");
    await page.reload();
    await expect(page.getByText(`Gold ${written(countOf(isGold))}`)).toBeVisible();
    await expect(reportCells(page, "Lyon").first()).toBeVisible();
  });

  await test.step("it leaves as files, and on white paper", async () => {
    expect(String(await exported(page, /CSV/))).toContain("Findings,Gold,city,city,Lyon");
    const picture = await exported(page, /PNG/);
    expect(picture.toString("latin1", 1, 4)).toBe("PNG");
    expect(picture.readUInt32BE(20), "its height").toBeGreaterThan(2000);

    const scheme = "data-mantine-color-scheme";
    await page.evaluate(() => window.dispatchEvent(new Event("beforeprint")));
    await page.emulateMedia({ media: "print" });
    await expect(page.locator("html")).toHaveAttribute(scheme, "light");
    await expect(page.getByRole("button", { name: "Export" })).toBeHidden();
    await expect(page.getByRole("navigation")).toBeHidden();
    await page.emulateMedia({ media: "screen" });
    await page.evaluate(() => window.dispatchEvent(new Event("afterprint")));
    await expect(page.locator("html")).toHaveAttribute(scheme, "dark");
  });

  await test.step("the rerun shows what changed", async () => {
    await page.getByRole("button", { name: "Rerun" }).click();
    await page.getByLabel("Name").fill("Second quarter");
    await page.getByRole("button", { name: "Run and save" }).click();
    const changes = page.getByRole("region", { name: "Changes since the earlier run" });
    await changes.getByRole("combobox").click();
    await page.getByRole("option", { name: "Gold" }).click();
    await expect(changes.getByRole("row", { name: /Porto/ })).toContainText("Rose");
    await expect(changes.getByRole("row", { name: /Lyon/ })).toContainText("Fell");
    await expectAccessible(page);

    await page.getByRole("button", { name: "Delete" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await expect(page.getByRole("link", { name: /quarter/ })).toHaveText(["First quarter"]);
  });
});
