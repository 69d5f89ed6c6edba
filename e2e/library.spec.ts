import { createHash } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { countOf, HOSTILE, people, peopleCsv } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "library" });

let directory;
async function fileWith(content) {
  const path = join(directory, "input.csv");
  await writeFile(path, content);
  return path;
}
const written = (count) => count.toLocaleString("en");

test.beforeAll(async ({ corral }) => {
  directory = await mkdtemp(join(tmpdir(), "corral-lists-"));
  const file = await fileWith(peopleCsv);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
});
test.afterAll(() => rm(directory, { recursive: true }));

test("an audience's history is read, restored, filed and archived", async ({ page, corral }) => {
  const save = (root) =>
    corral.cli("audience", "save", "Locals", JSON.stringify({ version: 1, root }));
  const cities = (...names) => ({ type: "tag", tag: "city", in: names });
  await save(cities("Lyon", "Porto"));
  await save({
    type: "except",
    include: cities("Lyon", HOSTILE),
    exclude: { type: "tag", tag: "churned", in: ["yes"] },
  });
  const before = ({ city }) => city === "Lyon" || city === "Porto";
  const after = ({ city, churned }) => (city === "Lyon" || city === HOSTILE) && !churned;

  await page.goto("/audiences");
  await page.getByRole("link", { name: "Details and history" }).click();
  const versions = page.getByRole("region", { name: "Versions" });
  await expect(versions.getByRole("listitem")).toHaveText([
    "AddedKeep",
    `Changedcity is Lyon or ${HOSTILE}Now also: ${HOSTILE}No longer: Porto`,
    "Addedbut excluding",
    "Addedchurned is Yes",
  ]);
  const joined = countOf((person) => after(person) && !before(person));
  const left = countOf((person) => before(person) && !after(person));
  await expect(versions).toContainText(`${written(joined)} join, ${written(left)} leave`);
  await expectAccessible(page);

  await versions.getByRole("button", { name: /^Version 1/ }).click();
  await versions.getByRole("button", { name: "Restore" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Restore" }).click();
  await expect(versions).toContainText("Version 3, restored from 1");
  await expect(page.getByRole("group", { name: "Members" })).toContainText(
    written(countOf(before)),
  );

  await corral.cli("import", "users", await fileWith("id,city\nnew,Lyon"), "--id", "id");
  const sizes = async () => (await page.request.get("/api/v1/audiences/Locals/sizes")).json();
  await expect
    .poll(async () => (await sizes()).points.map(({ count }) => count))
    .toEqual([countOf(before), countOf(after), countOf(before), countOf(before) + 1]);

  const choose = async (scope, action) => {
    await scope.getByRole("button", { name: "More actions" }).click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  const dialog = page.getByRole("dialog");
  await choose(page, "Edit details");
  await dialog.getByRole("combobox", { name: "Labels" }).fill("Spring");
  await dialog.getByRole("combobox", { name: "Owner" }).click();
  await page.getByRole("option", { name: "Admin" }).click();
  await dialog.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("group", { name: "Owner" })).toContainText("Admin");

  await page.goto("/audiences");
  await choose(page, "Duplicate");
  await dialog.getByRole("button", { name: "Duplicate" }).click();
  await page.getByLabel("Filter by label").selectOption("Spring");
  await expect(page.getByText("2 audiences")).toBeVisible();
  await choose(page.getByRole("row", { name: /\(copy\)/ }), "Archive");
  await expect(page.getByText("1 audience", { exact: true })).toBeVisible();
  await page.getByRole("radiogroup").getByText("Archived").click();
  await expect(page.getByRole("row", { name: /\(copy\)/ })).toContainText(
    written(countOf(before) + 1),
  );
});

test("a list of hashes is uploaded, reported on and appended to", async ({ page, corral }) => {
  const reachable = people.filter(({ email }) => email).slice(0, 120);
  const hashes = reachable.map(({ email }) =>
    createHash("sha256").update(email.toLowerCase()).digest("hex"),
  );
  const dialog = page.getByRole("dialog");
  const pick = (lines) =>
    dialog.locator("input[type=file]").setInputFiles({
      name: "Fair.csv",
      mimeType: "text/csv",
      buffer: Buffer.from(lines.join("\n")),
    });

  await page.goto("/audiences");
  await page.getByRole("button", { name: "Upload a list" }).click();
  await pick(["email", ...hashes.slice(0, 100), "stranger@example.com"]);
  await dialog.getByLabel("Match on").selectOption("email");
  await expectAccessible(page);
  await dialog.getByRole("button", { name: "Match and save" }).click();
  await expect(dialog).toContainText("Saved “Fair” as version 1, with 100 members.");
  const download = page.waitForEvent("download");
  await dialog.getByRole("button", { name: "Download the unmatched entries" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toContain(
    '102,"stranger@example.com"',
  );

  await dialog.getByRole("link", { name: "Open the audience" }).click();
  await expect(page.getByRole("heading", { name: "Fair" })).toBeVisible();
  await page.getByRole("button", { name: "More actions" }).click();
  await page.getByRole("menuitem", { name: "Append or replace" }).click();
  await pick(reachable.slice(90).map(({ id }) => id));
  await expect(dialog.getByRole("button", { name: "Match and save" })).toBeDisabled();
  await expect(dialog.getByLabel("Match on")).toHaveValue("email");
  await dialog.getByLabel("Match on").selectOption("user");
  await dialog.getByLabel(/^Append: /).check();
  await dialog.getByRole("button", { name: "Match and save" }).click();
  await dialog.getByRole("button", { name: "Done" }).click();
  await expect(page.getByText("20 join, 0 leave and 100 stay")).toBeVisible();

  const file = await fileWith(`${hashes[0].toUpperCase()}\nnobody@example.com\n`);
  const unmatched = join(directory, "unmatched.csv");
  const options = ["--name", "Fair", "--replace", "--unmatched", unmatched];
  const result = await corral.cli("import", "list", file, ...options);
  expect(result).toMatchObject({ rows: 2, matched: 1, unmatched: 1, count: 1 });
  expect(await readFile(unmatched, "utf8")).toContain("nobody@example.com");
  await page.goto(`/audiences/${result.id}`);
  await expect(page.getByText("0 join, 119 leave and 1 stay")).toBeVisible();
});

test("a locked audience says so on the canvas, and is saved as a copy", async ({
  page,
  corral,
}) => {
  const rule = JSON.stringify({ version: 1, root: { type: "has", tag: "city" } });
  const { id } = await corral.cli("audience", "save", "Approved", rule);
  await page.goto(`/audiences/${id}/details`);
  await page.getByRole("button", { name: "Lock", exact: true }).click();
  await expect(page.getByRole("button", { name: "Unlock" })).toBeVisible();

  await page.getByRole("link", { name: "Open on the canvas" }).click();
  await page.getByLabel("Audience name").fill("Approved, wider");
  await expect(page.getByRole("button", { name: "Save", exact: true })).toBeDisabled();
  const notice = page.getByRole("note").filter({ hasText: "Admin locked this audience" });
  await notice.getByRole("button", { name: "Save as a copy" }).click();
  await expect(notice).toBeHidden();
  await expect(page.getByLabel("Audience name")).toHaveValue("Approved, wider");
});
