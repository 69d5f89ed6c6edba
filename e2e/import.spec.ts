import { text } from "node:stream/consumers";
import { zipSync } from "fflate";
import writeExcelFile from "write-excel-file/node";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "import" });
test.describe.configure({ mode: "serial" });

async function upload(page, name, content) {
  await page.goto("/import");
  // A click is how a person does it, and it only works once the page has come alive.
  await expect(async () => {
    const [chooser] = await Promise.all([
      page.waitForEvent("filechooser", { timeout: 1000 }),
      page.getByRole("button", { name: "Choose a file" }).click(),
    ]);
    await chooser.setFiles({ name, mimeType: "text/csv", buffer: Buffer.from(content) });
  }).toPass();
}

const startButton = (page) => page.getByRole("button", { name: "Start the import" });
const figure = (page, name) => page.getByRole("group", { name, exact: true });

test("a file is previewed, mapped and imported, and its rejected rows can be downloaded", async ({
  page,
  corral,
}) => {
  const rows = [
    "001;a@example.com;Oslo;31;tea|jazz;x",
    "002;;<img src=x onerror=alert(1)>;45;tea;y",
    "003;c@example.com;Oslo;28;jazz;z",
    ";;Lima;50;;w",
  ];
  await upload(page, "people.csv", ["customer;contact;city;age;likes;note", ...rows].join("\n"));

  await expect(page.getByRole("region", { name: "The first rows" })).toContainText("<img src=x");
  await page.getByLabel("User ID", { exact: true }).selectOption({ label: "customer" });
  await page.getByLabel("Import contact as").selectOption({ label: "E-mail" });
  await page.getByLabel("Kind of likes").selectOption({ label: "Multiple choice" });
  await page.getByLabel("Import note as").selectOption({ label: "Skip" });
  await expectAccessible(page);
  await startButton(page).click();

  await expect(figure(page, "Users")).toHaveText("Users3");
  await expect(figure(page, "Rejected rows")).toHaveText("Rejected rows1");
  await expectAccessible(page);
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download the rejected rows" }).click();
  expect(
    (await text(await (await downloading).createReadStream())).trim().split("\n"),
  ).toHaveLength(2);

  const { tags } = await corral.cli("tags");
  expect(
    Object.fromEntries(tags.map(({ key, kind, multiple }) => [key, multiple || kind])),
  ).toEqual({ city: "choice", age: "number", likes: true });
});

test("a dropped file that touches existing tags waits for update or replace", async ({
  page,
  corral,
}) => {
  await page.goto("/import");
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(["id,age\n001,32\n"], "ages.csv"));
    return transfer;
  });
  await expect(async () => {
    await page.dispatchEvent("main", "dragover", { dataTransfer });
    await expect(page.locator("[data-over]")).toBeVisible({ timeout: 500 });
  }).toPass();
  await page.dispatchEvent("main", "drop", { dataTransfer });

  await page.getByLabel("User ID", { exact: true }).selectOption({ label: "id" });
  await expect(startButton(page)).toBeDisabled();
  await page.getByRole("radio", { name: "Replace" }).check();
  await startButton(page).click();

  await expect(figure(page, "New users")).toHaveText("New users0");
  expect((await corral.cli("tags", "age")).values).toEqual([{ value: "32", count: 1 }]);
});

test("bytes that do not decode are mended by choosing the encoding", async ({ page }) => {
  const beijingInGb18030 = Buffer.from([0xb1, 0xb1, 0xbe, 0xa9]);
  await upload(page, "gbk.csv", Buffer.concat([Buffer.from("id,home\n001,"), beijingInGb18030]));
  await expect(page.getByRole("main").getByRole("alert")).toContainText(/encoding/i);

  await page.getByLabel("Encoding").selectOption("gb18030");

  await expect(page.getByRole("region", { name: "The first rows" })).toContainText("北京");
});

test("a failed import keeps the choices, to be corrected", async ({ page, corral }) => {
  await upload(page, "dates.csv", "id,joined,note\n001,03/04/2024,a\n002,05/06/2024,b\n");
  await page.getByLabel("User ID", { exact: true }).selectOption({ label: "id" });
  await page.getByLabel("Kind of joined").selectOption({ label: "Date" });
  await page.getByLabel("Import note as").selectOption({ label: "Skip" });
  await startButton(page).click();

  await expect(page.getByText("The import failed, and nothing was changed")).toBeVisible();
  await expect(page.getByLabel("Import note as")).toHaveValue("skip");
  await page.getByLabel("Date order").selectOption("dmy");
  await startButton(page).click();

  await expect(figure(page, "Users")).toHaveText("Users2");
  expect((await corral.cli("tags", "joined")).values.map(({ value }) => value)).toEqual([
    "2024-04-03",
    "2024-06-05",
  ]);
});

test("the jobs page shows why that import failed, retries it, and leads to results", async ({
  page,
}) => {
  await page.goto("/jobs");
  const failed = page.getByRole("row").filter({ hasText: "Failed" });
  await expect(failed).toContainText("joined");
  await expectAccessible(page);

  await failed.getByRole("button", { name: "Retry" }).click();
  await expect(failed).toContainText("attempt 2");

  await page
    .getByRole("row", { name: /people\.csv/ })
    .getByRole("link", { name: "Result" })
    .click();
  await expect(figure(page, "Rejected rows")).toHaveText("Rejected rows1");
});

test("the tags page finds a tag, shows its values as text, and edits it", async ({
  page,
  corral,
}) => {
  await page.goto("/tags");
  await expect(page.getByRole("row", { name: /^Select age/ })).toContainText("33.3%");
  await page.getByRole("searchbox", { name: "Search tags" }).fill("CIT");
  await expect(page.getByRole("row")).toHaveCount(2);
  await page.getByRole("button", { name: "city" }).click();

  const drawer = page.getByRole("dialog");
  await expect(drawer.getByRole("listitem")).toHaveText([
    "Oslo266.7%",
    "<img src=x onerror=alert(1)>133.3%",
  ]);
  await expectAccessible(page);
  await drawer.getByRole("button", { name: "Edit" }).click();
  await drawer.getByLabel("Name").fill("Home city");
  await drawer.getByLabel("Category").fill("Profile/Place");
  await drawer.getByLabel("Description").fill("Where they live");
  await drawer.getByRole("button", { name: "Save" }).click();

  await expect(page.getByRole("dialog", { name: "Home city" })).toContainText("Profile/Place");
  expect((await corral.cli("tags")).tags).toContainEqual(
    expect.objectContaining({
      key: "city",
      name: "Home city",
      category: "Profile/Place",
      description: "Where they live",
    }),
  );
});

test("a sheet with a row for each user and tag is chosen, previewed, imported and rolled back", async ({
  page,
  corral,
}) => {
  const data = [
    ["user", "tag", "value"],
    ["001", "city", "Lima"],
    ["009", "city", "Lima"],
    ["009", "visits", 4],
  ];
  const workbook = writeExcelFile([
    { sheet: "Notes", data: [["Read me"]] },
    { sheet: "Tags", data },
  ]);
  const cities = async () => (await corral.cli("tags", "city")).values;
  const before = await cities();
  await upload(page, "tags.xlsx", await workbook.toBuffer());
  await expect(page.getByRole("main").getByRole("alert")).toContainText("several sheets");
  await page.getByLabel("Sheet").selectOption("Tags");
  await expect(page.getByLabel("Column of tags")).toHaveValue("tag");
  await page.getByRole("radio", { name: "Update" }).check();

  await page.getByRole("button", { name: "Preview the result" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("row", { name: /visits/ })).toHaveText("visitsNumberNew1");
  await expectAccessible(page);
  expect(await cities()).toEqual(before);
  await startButton(dialog).click();
  await expect(page.getByRole("heading", { name: "Imported tags.xlsx" })).toBeVisible();
  expect(await cities()).toContainEqual({ value: "Lima", count: 2 });

  await page.getByRole("button", { name: "Import another file" }).click();
  await page.getByRole("button", { name: "Roll back" }).click();
  await dialog.getByRole("button", { name: "Roll back" }).click();
  await expect(page.getByText("1 user was removed.")).toBeVisible();
  expect(await cities()).toEqual(before);
});

test("a long import is cancelled from the jobs page, and changes nothing", async ({
  page,
  corral,
}) => {
  const rows = Array.from({ length: 2_000_000 }, (_, n) => `u${n},v${n}`);
  await upload(page, "long.csv", `id,serial\n${rows.join("\n")}`);
  await page.getByLabel("User ID", { exact: true }).selectOption({ label: "id" });
  await startButton(page).click();
  await page.waitForURL(/job=/);
  await page.getByRole("link", { name: "Jobs" }).click();

  const row = page.getByRole("row", { name: /long\.csv/ });
  await row.getByRole("button", { name: "Cancel" }).click();

  await expect(row).toContainText("Cancelled");
  expect((await corral.cli("estimate", '{"version":1,"root":{"type":"all"}}')).count).toBe(3);
});

test("a long file's further columns become dimensions", async ({ page, corral }) => {
  const rows = ["001,views,/pricing,4", "001,views,/help,1", "002,views,/pricing,4"];
  await upload(page, "views.csv", ["user_id,tag,page,value", ...rows].join("\n"));
  await page.getByLabel("Each row is").selectOption("long");
  await page.getByLabel("Column of tags").selectOption("tag");
  await page.getByRole("combobox", { name: "Columns of dimensions" }).click();
  await page.getByRole("option", { name: "page", exact: true }).and(page.locator("div")).click();
  await page.keyboard.press("Escape");
  await expect(page.getByLabel("Kind of views")).toBeVisible();
  await startButton(page).click();

  await expect(figure(page, "Users")).toHaveText("Users2");
  const { values } = await corral.cli("tags", "views", "--dimension", "page=/pricing");
  expect(values).toEqual([{ value: "4", count: 2 }]);
});

test("an archive's file is chosen, and a stray quote is read as text", async ({ page }) => {
  const files = {
    "kept.csv": Buffer.from('id,nickname,home\nq1,"Big Al,Oslo\nq2,Bo,Lima\nq3,Di 5",Rome\n'),
    "left.csv": Buffer.from("id,nickname,home\nq4,Ed,Oslo\n"),
  };
  await upload(page, "members.zip", zipSync(files));
  await expect(page.getByText("The archive holds 2 tables")).toBeVisible();
  await page.getByLabel("File in the archive").selectOption("kept.csv");
  await expect(page.getByText("A quote in row 2 opens a cell")).toBeVisible();
  await page.getByLabel("Quotes in a cell").selectOption("none");
  await expect(page.getByRole("cell", { name: '"Big Al', exact: true })).toBeVisible();
  await expectAccessible(page);
  await startButton(page).click();
  await expect(figure(page, "Users")).toContainText("3");
});

test("an event's property is kept as written, or read as a list", async ({ page }) => {
  await page.goto("/import/events");
  const buffer = Buffer.from("user_id,time,event,code,genres\nq1,2024-03-05,play,2.50,rock|jazz\n");
  await expect(async () => {
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "plays.csv", mimeType: "text/csv", buffer });
    await expect(page.getByLabel("How to read code")).toBeVisible({ timeout: 5000 });
  }).toPass();
  await page.getByLabel("How to read code").selectOption("Text, as written");
  await page.getByLabel("How to read genres").selectOption("List");
  await startButton(page).click();
  await expect(figure(page, "Events added")).toContainText("1");

  const { events } = await (await page.request.get("/api/v1/users/q1/events")).json();
  expect(events[0].properties).toEqual({ code: "2.50", genres: '["rock","jazz"]' });
});

test("a file of another system's IDs is offered a match by address, with its rate", async ({
  page,
}) => {
  const known = [
    "m1,ann@shop.example",
    "m2,bo@shop.example",
    "m3,home@shop.example",
    "m4,home@shop.example",
  ];
  await upload(page, "shop.csv", ["id,email", ...known].join("\n"));
  await page.getByRole("radio", { name: "Update" }).check();
  await startButton(page).click();
  await expect(figure(page, "New users")).toHaveText("New users4");

  const cards = [
    "c1,Ann@Shop.example,gold",
    "c2,bo@shop.example,blue",
    "c3,home@shop.example,blue",
    "c4,who@shop.example,blue",
  ];
  await upload(page, "cards.csv", ["member_id,contact,card", ...cards].join("\n"));
  const offer = page.getByRole("status").filter({ hasText: "By “contact”" });
  await expect(offer).toContainText(
    "2 of the first 4 rows (50%) match one user, 1 nobody, and 1 is ambiguous",
  );
  await expect(offer).toContainText("None of their IDs in “member_id” are known");
  await expect(offer).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.getByRole("button", { name: "Match by “contact”" }).click();
  await expect(page.getByLabel("That column holds")).toHaveValue("email");
  await expect(page.getByLabel("Import member_id as")).toHaveValue("skip");
  await expectAccessible(page);
  await startButton(page).click();

  await expect(figure(page, "Matched rows")).toHaveText("Matched rows2");
  await expect(figure(page, "New users")).toHaveText("New users0");
  const downloading = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download the rows that were left out" }).click();
  const left = await text(await (await downloading).createReadStream());
  expect(left.trim().split("\n").slice(1)).toEqual([
    '4,"Several users have the identifier in “contact”, or it is a placeholder or blocked",c3,home@shop.example,blue',
    "5,No user has the identifier in “contact”,c4,who@shop.example,blue",
  ]);
});
