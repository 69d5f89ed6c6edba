import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Canvas } from "./support/canvas";
import { choose, importFile, makeLink, pullLines, reportCells } from "./support/journey";
import { expect, test } from "./support/test";

const pathOf = (name) => join(process.env.CORRAL_TEST_DATA, name);

/** Neither file has a separator inside a cell. */
async function readRows(name, separator) {
  const lines = (await readFile(pathOf(name), "utf8")).trim().split(/\r?\n/);
  const [header, ...rows] = lines.map((line) => line.replaceAll('"', "").split(separator));
  return rows.map((cells) =>
    Object.fromEntries(header.map((column, index) => [column, cells[index]])),
  );
}

const bank = test.extend({ workspace: "bank" });
const telco = test.extend({ workspace: "telco" });

bank("bank-full.csv", async ({ page }) => {
  const canvas = new Canvas(page);
  await importFile(page, pathOf("bank-full.csv"), "No column: number the rows");

  await canvas.open();
  await canvas.dropAt("job", 200, 380);
  await canvas.tick("student", "retired");
  await canvas.dropOn("balance", "job");
  await canvas.inspector.getByLabel("Lower limit").fill("1000");
  await canvas.dropOn("loan", "Result", "exclude");
  await canvas.tick("Yes");
  await canvas.expectCount("Result", 1236);
  await expect(page.getByTestId("audience-size")).toContainText("45,211");
  await canvas.saveAs("Savers");

  await page.getByRole("link", { name: "Make a package" }).click();
  const expected = (await readRows("bank-full.csv", ";")).flatMap(
    ({ job, balance, loan }, index) =>
      ["student", "retired"].includes(job) && Number(balance) >= 1000 && loan !== "yes"
        ? String(index + 1)
        : [],
  );
  expect(await pullLines((await makeLink(page)).url)).toEqual(expected.sort());

  await canvas.open();
  await canvas.dropAt("y", 200, 380);
  await canvas.tick("Yes");
  await canvas.expectCount("Result", 5289);
  await canvas.saveAs("Subscribed");
  await page.getByRole("link", { name: "TGI report" }).click();
  await choose(page, "Tag", "job");
  await expect(reportCells(page, "student")).toContainText(["269", "245.1", "938"]);
  await choose(page, "Tag", "poutcome");
  await expect(reportCells(page, "success")).toContainText(["978", "553.3", "1,511"]);
});

telco("Telco-Customer-Churn.csv", async ({ page }) => {
  const canvas = new Canvas(page);
  await importFile(page, pathOf("Telco-Customer-Churn.csv"), "customerID");

  await canvas.open();
  await canvas.dropAt("Churn", 200, 380);
  await canvas.tick("Yes");
  await canvas.dropOn("Contract", "Churn");
  await canvas.tick("Month-to-month");
  await canvas.dropAt("TotalCharges", 200, 680);
  await expect(canvas.inspector.getByLabel("Lower limit")).toBeVisible();
  await canvas.inspector.getByText("Has a value").click();
  await canvas.expectCount("TotalCharges", 7043 - 11);
  await canvas.expectCount("Churn", 1869);
  await canvas.expectCount("Contract", 3875);
  await canvas.expectCount("Result", 1655);
  await canvas.saveAs("Monthly churners");

  await page.getByRole("link", { name: "Make a package" }).click();
  const expected = (await readRows("Telco-Customer-Churn.csv", ","))
    .filter(({ Churn, Contract }) => Churn === "Yes" && Contract === "Month-to-month")
    .map(({ customerID }) => customerID);
  expect(await pullLines((await makeLink(page)).url)).toEqual(expected.sort());
});
