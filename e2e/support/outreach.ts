import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import type { Locator, Page, TestInfo } from "@playwright/test";
import { peopleCsv } from "./people";
import { type Corral, expect } from "./test";

export const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** What platforms want of these people's addresses, none of which is at Gmail. */
export function emailDigests(some: { email: string }[]): string[] {
  return some.flatMap(({ email }) => (email ? sha256(email.toLowerCase()) : [])).sort();
}

export async function importPeople(corral: Corral, info: TestInfo): Promise<void> {
  const file = info.outputPath("people.csv");
  await writeFile(file, peopleCsv);
  await corral.cli("import", "users", file, "--id", "id", "--identifier", "email=email");
}

/** Saves the audience of those who live in the cities, and gives its ID. */
export async function saveCities(page: Page, name: string, cities: string[]): Promise<string> {
  const rule = { version: 1, root: { type: "tag", tag: "city", in: cities } };
  const response = await page.request.post("/api/trpc/audiences.save", {
    data: { name, rule },
    headers: { "sec-fetch-site": "same-origin" },
  });
  await expect(response).toBeOK();
  return (await response.json()).result.data.id;
}

export function button(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** Submits the open dialog, and waits for it to close. */
export async function submit(page: Page, name: string): Promise<void> {
  await button(page.getByRole("dialog"), name).click();
  await expect(page.getByRole("dialog")).toBeHidden();
}
