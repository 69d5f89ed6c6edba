import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { Canvas, written } from "./support/canvas";
import { choose, importFile, makeLink, pullLines } from "./support/journey";
import { button, emailDigests, importPeople, saveCities, sha256, submit } from "./support/outreach";
import { countOf, people } from "./support/people";
import { expect, expectAccessible, test } from "./support/test";

test.use({ workspace: "deliveries" });
test.beforeAll(({ corral }, info) => importPeople(corral, info));

const livingIn = (...cities) => people.filter(({ city }) => cities.includes(city));

test("a delivery holds its holdout out of every platform, run after run", async ({ page }) => {
  const audience = await saveCities(page, "Coast", ["Lyon", "Porto"]);
  const dialog = page.getByRole("dialog");
  const plain = page.getByRole("article", { name: "Plain text" });
  const google = page.getByRole("article", { name: "Google Customer Match" });
  const armCells = (name) => page.getByRole("row", { name }).getByRole("cell");

  await test.step("create", async () => {
    await page.goto(`/audiences/${audience}/details`);
    await page.getByRole("link", { name: "Deliver", exact: true }).click();
    await page.getByLabel("Name", { exact: true }).fill("Spring");
    await page.getByRole("switch", { name: "Split into arms" }).check();
    await page.getByLabel("Share").first().fill("70");
    await expect(page.getByText("The shares add up to 80%.")).toBeVisible();
    await expect(button(page, "Create the delivery")).toBeDisabled();
    await page.getByLabel("Share").last().fill("30");
    await button(page, "Add an output").click();
    await submit(page, "Add");
    await page.getByLabel("Repeat").selectOption("weekly");
    await page.getByLabel("Day of the week").selectOption("Friday");
    await page.getByLabel("Time", { exact: true }).fill("18:30");
    await expectAccessible(page);
    await button(page, "Create the delivery").click();
    await expect(plain).toContainText("Ready");
    await expect(page.getByText("Every Friday at 18:30")).toBeVisible();
    const { schedule } = await (await page.request.get("/api/v1/deliveries/Spring")).json();
    expect(schedule.cron).toBe("30 18 * * 5");
  });

  await button(plain, "New link").click();
  await dialog.getByLabel("Who it is for").fill("Agency");
  await submit(page, "Create link");
  const url = await plain.getByLabel("Link address", { exact: true }).inputValue();
  const treated = await pullLines(url);
  const first = livingIn("Lyon", "Porto");
  const heldOut = first.filter(({ id }) => !treated.includes(id));

  await test.step("the arms share the audience out", async () => {
    expect(treated.length + heldOut.length).toBe(first.length);
    // Over five standard deviations, since each delivery draws its own seed.
    expect(Math.abs(heldOut.length / first.length - 0.3)).toBeLessThan(0.08);
    await expect(armCells("Treated").nth(2)).toHaveText(written(treated.length));
    await expect(armCells("Holdout").nth(2)).toHaveText(written(heldOut.length));
  });

  await test.step("a second platform gets the same arm, behind a password", async () => {
    await button(page, "Add an output").click();
    await dialog.getByLabel("Platform or format").selectOption("google");
    await expect(dialog.getByText("calls this “Email”")).toBeVisible();
    await button(dialog, "Format options").click();
    await expectAccessible(page);
    await submit(page, "Add");
    await expect(google).toContainText("Ready");
    await button(google, "New link").click();
    await submit(page, "Create link");
    await button(google, "Show: Password").click();
    const read = (label) => google.getByLabel(label, { exact: true }).inputValue();
    const address = await read("Link address");
    expect((await fetch(address)).status).toBe(401);
    const authorization = `Basic ${btoa(`${await read("User name")}:${await read("Password")}`)}`;
    const file = await (await fetch(address, { headers: { authorization } })).text();
    const [heading, ...lines] = file.trimEnd().split(/\r?\n/);
    expect(heading).toBe("Email");
    expect(lines.sort()).toEqual(emailDigests(first.filter(({ id }) => treated.includes(id))));
    await expect(google.getByTitle(sha256(file))).toBeVisible();
  });

  await test.step("after a change, the link lists what to add and remove", async () => {
    await saveCities(page, "Coast", ["Lyon", "Accra"]);
    await button(page, "Run now").click();
    const runs = page.getByRole("region", { name: "Runs" }).getByRole("row");
    await expect(runs.nth(1).getByRole("cell")).toContainText([
      written(livingIn("Lyon", "Accra").length),
      `+${livingIn("Accra").length}`,
      `−${livingIn("Porto").length}`,
    ]);
    const changesUrl = await plain.getByLabel("Add and remove", { exact: true }).inputValue();
    const { add, remove } = await (await fetch(changesUrl)).json();
    const [added, removed] = [
      await pullLines(add.files[0].url),
      await pullLines(remove.files[0].url),
    ];
    const idsIn = (city, ids) => livingIn(city).flatMap(({ id }) => (ids.includes(id) ? id : []));
    expect(removed).toEqual(idsIn("Porto", treated));
    expect(added).toEqual(idsIn("Accra", added));
    expect(await pullLines(url)).toEqual([...idsIn("Lyon", treated), ...added].sort());

    await button(plain, "Pull log").click();
    await expect(dialog.getByRole("row", { name: /Sent/ })).toHaveCount(4);
    await submit(page, "Close");
    heldOut.push(...livingIn("Accra").filter(({ id }) => !added.includes(id)));
  });

  await test.step("an Edit dialog that was left open undoes nothing", async () => {
    await button(page, "Edit").click();
    const data = { bounds: { growth: 3 } };
    const headers = { "sec-fetch-site": "same-origin" };
    await expect(await page.request.patch("/api/v1/deliveries/Spring", { data, headers })).toBeOK();
    await button(dialog, "Save").click();
    await expect(dialog.getByRole("alert")).toBeVisible();
    await submit(page, "Cancel");
  });

  await test.step("a renamed arm is a canvas node of everyone it ever had", async () => {
    await button(page, "Edit").click();
    await dialog.getByLabel("Name of the arm").last().fill("Control");
    await submit(page, "Save");
    await page.getByRole("link", { name: "Control" }).click();
    await expect(page.getByText("Everyone whom a delivery had assigned to this arm")).toBeVisible();
    const canvas = new Canvas(page);
    await canvas.open();
    await canvas.dropAt("Spring · Control", 200, 380);
    await canvas.expectCount("Result", heldOut.length);
  });

  await test.step("deleting it ends its links", async () => {
    await page.goto("/deliveries");
    await page.getByRole("link", { name: "Spring" }).click();
    await button(page, "Delete").click();
    await submit(page, "Delete");
    await expect(page.getByText("No deliveries yet")).toBeVisible();
    expect((await fetch(url)).status).toBe(404);
  });
});

test("a save names the deliveries that it changes, and a run that halves one waits to be released", async ({
  page,
}) => {
  const cities = ["Lyon", "Porto", "Accra"];
  const [before, after] = [livingIn(...cities), livingIn("Lyon")].map(({ length }) =>
    written(length),
  );
  await saveCities(page, "Swing", ["Lyon"]);
  const audience = await saveCities(page, "Swing", cities);
  const data = { name: "Swings", audience, outputs: [{}] };
  const headers = { "sec-fetch-site": "same-origin" };
  const { id, jobId } = await (
    await page.request.post("/api/v1/deliveries", { data, headers })
  ).json();
  await page.request.get(`/api/v1/jobs/${jobId}?wait=60`);
  const dialog = page.getByRole("dialog");

  await page.goto(`/audiences/${audience}`);
  await page.getByLabel("Audience name").fill("Swinging");
  await button(page, "Save").click();
  await expect(dialog.getByRole("listitem")).toHaveText(`Swings${before} → ${before} members`);
  await submit(page, "Save");

  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("button", { name: /Version 1/ }).click();
  await button(page, "Restore").click();
  await expect(dialog.getByRole("listitem")).toHaveText(
    `SwingsWill be held${before} → ${after} members`,
  );
  await expectAccessible(page);
  await submit(page, "Restore");

  await page.getByRole("link", { name: "Swings" }).click();
  await button(page, "Run now").click();
  await expect(page.getByText(`it would go from ${before} members to ${after}`)).toBeVisible();
  await expectAccessible(page);
  await button(page, "Release").click();
  await submit(page, "Release");
  await expect(page.getByRole("article", { name: "Plain text" }).getByTestId("lines")).toHaveText(
    after,
  );
  await page.request.delete(`/api/v1/deliveries/${id}`, { headers });
});

test("snapshots tell who exited, and make packages of the past", async ({ page }) => {
  const audience = await saveCities(page, "Cities", ["Lyon", "北京"]);
  const dialog = page.getByRole("dialog");
  const section = page.getByRole("region", { name: "Snapshots" });
  const rows = section.locator("tbody tr");
  async function act(row, action) {
    await button(row, "Snapshot actions").click();
    await page.getByRole("menuitem", { name: action }).click();
  }

  await page.goto(`/audiences/${audience}/details`);
  await button(page, "Set a schedule").click();
  await dialog.getByLabel("Repeat").selectOption("custom");
  await dialog.getByLabel("Cron expression").fill("61 * * * *");
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText("61 * * * *");
  await dialog.getByLabel("Cron expression").fill("15 4 29 2 *");
  await submit(page, "Save");
  await expect(section.getByRole("group", { name: "Next run" })).toContainText(/Feb 29, .*04:15/);

  await button(page, "Take a snapshot").click();
  await act(rows.first(), "Name and keep");
  await dialog.getByLabel("Name", { exact: true }).fill("Before");
  await submit(page, "Save");
  await saveCities(page, "Cities", ["Lyon"]);
  await button(page, "Take a snapshot").click();
  await expect(rows).toHaveCount(2);

  await act(rows.first(), "Save as an audience");
  await dialog.getByLabel("Those who exited").check();
  await button(dialog, "Save the audience").click();
  await expect(dialog).toContainText(`with ${livingIn("北京").length} members`);
  await dialog.getByRole("link").click();
  await expect(page.getByText("Those who exited in the snapshot of")).toBeVisible();
  await page.goBack();

  await act(rows.filter({ hasText: "Before" }), "Make a package");
  const { url } = await makeLink(page);
  expect(await pullLines(url)).toEqual(livingIn("Lyon", "北京").map(({ id }) => id));
});

test("a sample with tag columns is announced to a webhook, signed", async ({ page }) => {
  const calls = [];
  const receiver = createServer(async (request, response) => {
    calls.push({ headers: request.headers, body: await text(request) });
    response.end();
  }).listen(0, "127.0.0.1");
  await once(receiver, "listening");
  try {
    await page.goto("/settings/webhooks");
    await button(page, "New webhook").click();
    await page
      .getByLabel("Address")
      .fill(`http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`);
    await submit(page, "Add the webhook");
    await button(page, "Show: Signing secret").click();
    const verifier = new Webhook(
      await page.getByLabel("Signing secret", { exact: true }).inputValue(),
    );
    await button(page, "Send a test").click();
    await expect(page.getByRole("row", { name: /Test Accepted/ })).toBeVisible();
    await expectAccessible(page);

    await saveCities(page, "Accra", ["Accra"]);
    await page.goto("/packages");
    await button(page, "New package").click();
    await choose(page, "Audience", "Accra");
    await page.getByLabel("Platform or format").selectOption("csv");
    await choose(page, "Tag columns", "plan");
    await page.getByRole("heading", { name: "New package" }).click();
    await page.getByLabel("Keep exactly this many members").fill("25");
    const { url } = await makeLink(page);
    const possible = livingIn("Accra").map(({ id, plan }) => `${id},${plan}`);
    const lines = (await pullLines(url)).map((line) => line.replace(/["\r]/g, ""));
    expect(lines).toHaveLength(26);
    expect(lines.filter((line) => possible.includes(line))).toHaveLength(25);

    await expect
      .poll(() => calls.map(({ body, headers }) => verifier.verify(body, headers)))
      .toMatchObject([{ type: "webhook.test" }, { type: "package.ready" }]);
    await page.goto("/settings/webhooks");
    await button(page, "Delete").click();
    await submit(page, "Delete");
    await expect(page.getByText("No webhooks yet")).toBeVisible();
  } finally {
    receiver.close();
  }
});

test("hashed identifiers are added on their own, and an admin's option shapes the file", async ({
  page,
}) => {
  const [{ id }] = livingIn("Porto");
  const digests = ["+8613800138000", "+8613900139000", "+8613700137000"].map(sha256);
  async function importPhones(some, adjust) {
    const buffer = Buffer.from(
      ["id,digest,remark", ...some.map((each) => `${id},${each},x`)].join("\n"),
    );
    await importFile(page, { name: "phones.csv", mimeType: "text/csv", buffer }, "id", async () => {
      await page.getByLabel("Identifiers only").check();
      await page.getByLabel("Import digest as").selectOption("identifier:phone");
      await page.getByLabel("Hashing of digest").selectOption("sha256");
      await adjust();
    });
  }
  await importPhones(digests.slice(0, 2), () => undefined);
  await importPhones(digests.slice(2), async () => {
    await page.getByRole("radio", { name: "Update" }).check();
    await page.getByLabel("Add to the identifiers that users already have").check();
  });
  expect(await (await page.request.get("/api/v1/tags")).text()).not.toContain("remark");

  await page.goto("/settings/presets");
  const tiktok = page.getByRole("region", { name: "TikTok" });
  const assumed = tiktok.getByRole("group").filter({ hasText: "Corral’s assumption" });
  await expect(assumed).toHaveText([/Form of phone numbers/]);
  await tiktok.getByRole("textbox", { name: "Warn below this many IDs" }).fill("4");
  await button(tiktok, "Save").click();
  await expect(page.getByText("The options of TikTok were saved.")).toBeVisible();

  await page.goto(`/packages?audience=${await saveCities(page, "Porto", ["Porto"])}&new`);
  await page.getByLabel("ID type").selectOption("phone");
  await page.getByText("MD5", { exact: true }).click();
  await button(page, "Make package").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(
    "A hash cannot be undone",
  );
  await page.getByLabel("Platform or format").selectOption("tiktok");
  const { card, url } = await makeLink(page);
  expect(await pullLines(url)).toEqual([...digests, "Phone_SHA256"].sort());
  await expect(card).toContainText("fewer than the minimum of 4");
  await expect(card.getByTestId("withoutId")).toHaveText(
    written(countOf(({ city }) => city === "Porto") - 1),
  );
});
