import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { Canvas, written } from "./support/canvas";
import { choose, importFile, makeLink, pullLines, reportCells } from "./support/journey";
import { countOf, HOSTILE, people, peopleCsv } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "main-job" });

const inCities = ({ city }) => city === "Lyon" || city === "北京";
const members = people.filter((person) => inCities(person) && person.age >= 30 && !person.churned);
const withEmail = members.filter(({ email }) => email);

test("import, draw, count, save, reopen, pull the package, read the TGI", async ({ page }) => {
  const canvas = new Canvas(page);

  await test.step("import", async () => {
    const file = { name: "people.csv", mimeType: "text/csv", buffer: Buffer.from(peopleCsv) };
    await importFile(page, file, "id", () =>
      page.getByLabel("Import email as").selectOption("identifier:email"),
    );
    await page.getByRole("link", { name: "Draw an audience" }).click();
  });

  await test.step("draw and count", async () => {
    await canvas.dropAt("city", 200, 380);
    await canvas.tick("Lyon", "北京");
    await canvas.expectCount("Result", countOf(inCities));
    await canvas.dropOn("age", "city");
    await canvas.inspector.getByLabel("Lower limit").fill("30");
    await canvas.dropOn("churned", "Result", "exclude");
    await canvas.tick("Yes");

    await canvas.expectCount(
      "age",
      countOf(({ age }) => age >= 30),
    );
    await canvas.expectCount(
      "Intersect",
      countOf((person) => inCities(person) && person.age >= 30),
    );
    await canvas.expectCount(
      "churned",
      countOf(({ churned }) => churned),
    );
    await canvas.expectCount("Result", members.length);
  });

  await test.step("save and reopen as drawn", async () => {
    const places = () =>
      canvas.nodes.evaluateAll((nodes) => nodes.map((node) => node.style.transform));
    await canvas
      .node("city")
      .dragTo(canvas.frame, { targetPosition: { x: 160, y: 140 }, steps: 4 });
    const drawn = await places();
    await canvas.saveAs("Loyal over 30");

    await page.goto("/audiences");
    await expect(page.getByRole("row", { name: /Loyal over 30/ })).toContainText(
      written(members.length),
    );
    await expectAccessible(page);
    await page.getByRole("link", { name: "Loyal over 30" }).click();
    await canvas.expectCount("Result", members.length);
    expect(await places()).toEqual(drawn);
  });

  await test.step("a link gives exactly the counted members", async () => {
    await page.getByRole("link", { name: "Make a package" }).click();
    const { card, url } = await makeLink(page);
    expect(await pullLines(url)).toEqual(members.map(({ id }) => id));

    const download = page.waitForEvent("download");
    await card.getByRole("link", { name: /Download/ }).click();
    expect(await readFile(await (await download).path(), "utf8")).toBe(
      await (await fetch(url)).text(),
    );
  });

  await test.step("a hashed package, until its link is revoked", async () => {
    await page.getByRole("button", { name: "New package" }).click();
    await page.getByLabel("ID type").selectOption("email");
    await page.getByText("SHA-256", { exact: true }).click();
    const { card, url } = await makeLink(page);
    await expect(card.getByTestId("members")).toHaveText(written(members.length));
    await expect(card.getByTestId("lines")).toHaveText(written(withEmail.length));
    const digests = withEmail.map(({ email }) =>
      createHash("sha256").update(email.toLowerCase()).digest("hex"),
    );
    expect(await pullLines(url)).toEqual(digests.sort());
    await expectAccessible(page);

    await card.getByRole("button", { name: "Revoke" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
    await expect(card).toContainText("Revoked");
    expect((await fetch(url)).ok).toBe(false);

    await card.getByRole("button", { name: "Delete" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await expect(page.getByRole("article")).toHaveCount(1);
  });

  await test.step("the TGI report finds the planted correlation", async () => {
    await page.getByRole("link", { name: "Reports" }).click();
    await choose(page, "Audiences", "Loyal over 30");
    await page.keyboard.press("Escape");
    await page
      .getByRole("region", { name: "Most distinctive values" })
      .getByRole("button", { name: /plan gold/ })
      .click();
    await page.getByRole("menuitem", { name: "Show all of plan" }).click();
    const isGold = ({ plan }) => plan === "gold";
    const gold = members.filter(isGold).length;
    const tgi = (100 * (gold / members.length)) / (countOf(isGold) / people.length);
    await page.reload();
    await expect(reportCells(page, "gold")).toContainText([
      written(gold),
      tgi.toFixed(1),
      written(countOf(isGold)),
    ]);
    await expectAccessible(page);
  });

  await test.step("a value that looks like markup stays text in a tooltip", async () => {
    await choose(page, "Tag", "city");
    const chart = page.getByRole("img", { name: /shares by city/ });
    await chart.scrollIntoViewIfNeeded();
    const label = await chart.locator("svg text", { hasText: "<img" }).boundingBox();
    await page.mouse.move(label.x + label.width + 60, label.y + label.height / 2, { steps: 3 });
    await expect(chart.locator("div").getByText(HOSTILE, { exact: true }).last()).toBeVisible();
    await expect(chart).toContainText("Loyal over 30");
    await expect(chart.locator("img")).toHaveCount(0);
  });
});

test("an empty audience or baseline is explained", async ({ page, corral }, info) => {
  await writeFile(info.outputPath("people.csv"), peopleCsv);
  await corral.cli(
    "import",
    "users",
    info.outputPath("people.csv"),
    "--id",
    "id",
    "--identifier",
    "email=email",
  );
  const save = (name, root) =>
    corral.cli("audience", "save", name, JSON.stringify({ version: 1, root }));
  const nobody = await save("Nobody", { type: "not", child: { type: "all" } });
  const all = await save("All", { type: "all" });
  await page.goto(`/reports?audience=${nobody.id}&audience=${all.id}`);
  await expect(page.getByText("“Nobody” has no members")).toBeVisible();
  await expect(page.getByRole("main")).not.toContainText("NaN");
  await choose(page, "Baseline", "Nobody");
  await expect(page.getByText("The baseline has no members")).toBeVisible();
});
