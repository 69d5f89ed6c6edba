import { readFile } from "node:fs/promises";
import { written } from "./support/canvas";
import { choose, makeLink, pullLines } from "./support/journey";
import { button, emailDigests, importPeople, saveCities, submit } from "./support/outreach";
import { countOf, people } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "privacy" });
test.beforeAll(({ corral }, info) => importPeople(corral, info));

test("the suppression list and a consent rule keep users out of a package", async ({ page }) => {
  const members = people.filter(({ city }) => city === "Lyon");
  const [typed, forgiven, uploaded] = members.filter(({ email, plan }) => email && plan === "gold");
  const dialog = page.getByRole("dialog");
  async function change(action, covered) {
    await button(dialog, action).click();
    await expect(dialog).toContainText(`now covers ${covered} users`);
    await submit(page, "Done");
  }

  await page.goto("/privacy");
  await button(page, "Add to the list").click();
  await dialog.getByLabel("IDs", { exact: true }).fill(`${typed.email}, ${forgiven.email}`);
  await button(dialog, "Suppress").click();
  await expect(dialog).toContainText("looks like an e-mail address");
  await dialog.getByLabel("IDs", { exact: true }).fill(`${typed.id}, ${forgiven.id}\n`);
  await dialog.getByLabel("Note").fill("Unsubscribed");
  await expectAccessible(page);
  await change("Suppress", 2);

  await button(page, "Add to the list").click();
  await dialog.getByLabel("ID type").selectOption("email");
  await dialog.getByText("Upload a file").click();
  const buffer = Buffer.from(`${uploaded.email.toUpperCase()}\r\n`);
  await dialog
    .locator("input[type=file]")
    .setInputFiles({ name: "out.txt", mimeType: "text/plain", buffer });
  await change("Suppress", 3);

  await button(page, "Take off the list").click();
  await dialog.getByLabel("IDs", { exact: true }).fill(forgiven.id);
  // Submitted twice, it is still one change.
  await dialog.locator("form").evaluate((form: HTMLFormElement) => {
    form.requestSubmit();
    form.requestSubmit();
  });
  await expect(dialog).toContainText("now covers 2 users");
  await submit(page, "Done");
  const { jobs } = await (await page.request.get("/api/v1/jobs")).json();
  expect(jobs.filter(({ kind, state }) => kind === "suppress" && state !== "failed")).toHaveLength(
    3,
  );
  await expect(page.getByRole("row", { name: /Added User ID Unsubscribed 2 2/ })).toBeVisible();

  await button(page, "Test an ID").click();
  await dialog.getByLabel("ID type").selectOption("email");
  await dialog.getByLabel("ID", { exact: true }).fill(typed.email);
  await button(dialog, "Test").click();
  await expect(dialog).toContainText("its user is suppressed by another");
  await expectAccessible(page);
  await submit(page, "Cancel");

  const meta = page.getByRole("row", { name: /Meta/ });
  await button(meta, "Set a rule").click();
  await choose(page, "Tag or audience", "plan");
  await dialog.getByRole("checkbox", { name: "gold", exact: true }).check();
  await expect(dialog).toContainText(`${countOf(({ plan }) => plan === "gold")} users`);
  await expectAccessible(page);
  await submit(page, "Save the rule");
  await expect(meta).toContainText("gold");

  await page.goto(`/packages?audience=${await saveCities(page, "Lyon", ["Lyon"])}&new`);
  await page.getByLabel("Platform or format").selectOption("meta");
  await page.getByLabel("ID type").selectOption("email");
  const { card, url } = await makeLink(page);
  const allowed = members.filter(
    (each) => each.plan === "gold" && each !== typed && each !== uploaded,
  );
  const digests = emailDigests(allowed);
  expect(await pullLines(url)).toEqual([...digests, "email"].sort());
  for (const [step, count] of Object.entries({
    members: members.length,
    suppressed: members.length - allowed.length,
    withoutId: allowed.length - digests.length,
    lines: digests.length,
  })) {
    await expect(card.getByTestId(step)).toHaveText(written(count));
  }
});

test("a user is exported, then erased from look-ups, links and packages", async ({ page }) => {
  const members = people.filter(({ city }) => city === "Porto");
  const [asker, other] = members.filter(({ email }) => email);
  const dialog = page.getByRole("dialog");
  await page.goto(`/packages?audience=${await saveCities(page, "Porto", ["Porto"])}&new`);
  const { url } = await makeLink(page);
  expect(await pullLines(url)).toContain(asker.id);
  const unlinked = page.getByRole("article").filter({ hasText: "Parquet" });
  await button(page, "New package").click();
  await page.getByLabel("Platform or format").selectOption("parquet");
  await submit(page, "Make package");
  await expect(unlinked).toContainText("Ready");

  await page.goto(`/users?id=${asker.id}`);
  const download = page.waitForEvent("download");
  await button(page, "Export data").click();
  expect(JSON.parse(await readFile(await (await download).path(), "utf8"))).toMatchObject({
    id: asker.id,
    identifiers: [{ type: "email", values: [asker.email] }],
    packages: expect.arrayContaining([expect.objectContaining({ audienceName: "Porto" })]),
  });

  await button(page, "Erase this user").click();
  await expect(button(dialog, "Erase for good")).toBeDisabled();
  await dialog.getByLabel("I understand").check();
  await expectAccessible(page);
  await button(dialog, "Erase for good").click();
  await expect(dialog).toContainText("1 user was erased.");
  await submit(page, "Done");
  await expect(page.getByText(asker.email)).toHaveCount(0);

  await page.getByRole("link", { name: "Privacy" }).click();
  await button(page, "Erase users").click();
  await dialog.getByLabel("I understand").check();
  await dialog.getByLabel("User IDs").fill(`${other.id}\nnobody-7`);
  await expect(button(dialog, "Erase for good")).toBeDisabled();
  await dialog.getByLabel("I understand").check();
  await button(dialog, "Erase for good").click();
  await expect(dialog).toContainText("1 ID was no user’s");
  await submit(page, "Done");
  await expect(page.getByRole("region", { name: "Erasure" }).locator("tbody tr")).toHaveCount(2);

  const left = members.filter((each) => each !== asker && each !== other);
  expect(await pullLines(url)).toEqual(left.map(({ id }) => id));
  const exporting = page.getByRole("region", { name: "One user’s data" });
  await exporting.getByLabel("User ID").fill(asker.id);
  await button(exporting, "Export data").click();
  await expect(exporting.getByRole("alert")).toContainText("No user has the ID");

  await page.getByRole("link", { name: "Packages" }).click();
  await expect(unlinked).toContainText("Needs rebuilding");
  await expect(unlinked.getByRole("link", { name: /Download/ })).toHaveCount(0);
  await expectAccessible(page);
  await button(unlinked, "Rebuild").click();
  await expect(unlinked.getByTestId("lines")).toHaveText(written(left.length));
});
