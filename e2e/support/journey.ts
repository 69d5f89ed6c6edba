import type { Locator, Page } from "@playwright/test";
import { expect } from "./test";

type File = Parameters<Locator["setInputFiles"]>[0];

/** Takes a file through the import wizard. `adjust` runs on the step that shows its columns. */
export async function importFile(
  page: Page,
  file: File,
  idColumn: string,
  adjust?: () => Promise<unknown>,
): Promise<void> {
  await page.goto("/import");
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Choose a file" }).click();
  await (await chooser).setFiles(file);
  await page.getByLabel("User ID", { exact: true }).selectOption({ label: idColumn });
  await adjust?.();
  await page.getByRole("button", { name: "Start the import" }).click();
  await expect(page.getByRole("link", { name: "Draw an audience" })).toBeVisible({
    timeout: 120_000,
  });
}

/** A list hides when its field leaves the window, as it may while the page above it is still loading. */
export async function choose(page: Page, label: string, option: string): Promise<void> {
  const field = page.getByRole("combobox", { name: label, exact: true });
  const wanted = page.getByRole("option", { name: option, exact: true });
  await expect(async () => {
    await field.evaluate((element) => element.scrollIntoView({ block: "center" }));
    if ((await field.getAttribute("aria-expanded")) !== "true") await field.click();
    await wanted.click({ timeout: 5000 });
  }).toPass({ timeout: 30_000 });
}

/** Submits the open dialog for a new package, and makes a link to that package. */
export async function makeLink(page: Page): Promise<{ card: Locator; url: string }> {
  await page.getByRole("button", { name: "Make package" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const card = page.getByRole("article").first().filter({ hasNotText: "Active" });
  await card.getByRole("button", { name: "New link" }).click();
  await page.getByRole("button", { name: "Create link" }).click();
  await expect(page.getByRole("dialog")).toBeHidden();
  const newest = page.getByRole("article").first();
  return {
    card: newest,
    url: await newest.getByLabel("Link address", { exact: true }).inputValue(),
  };
}

/** Pulls a link from outside the browser, and so with no account. */
export async function pullLines(url: string): Promise<string[]> {
  const response = await fetch(url);
  expect(response.status).toBe(200);
  return (await response.text()).trimEnd().split("\n").sort();
}

/** The cells of one value's row in the TGI page's table. */
export function reportCells(page: Page, value: string): Locator {
  const name = page.getByRole("cell", { name: value, exact: true });
  return page.getByRole("row").filter({ has: name }).getByRole("cell");
}
