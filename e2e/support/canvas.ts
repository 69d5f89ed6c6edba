import type { Locator, Page } from "@playwright/test";
import { expect } from "./test";

const ZONES = { or: 1 / 6, and: 1 / 2, exclude: 5 / 6 };

export const written = (count: number): string => count.toLocaleString("en");

/** The audience editor, worked as a person works it. */
export class Canvas {
  readonly frame: Locator;
  readonly palette: Locator;
  readonly inspector: Locator;
  readonly nodes: Locator;

  constructor(readonly page: Page) {
    this.frame = page.getByRole("region", { name: "Canvas" });
    this.palette = page.getByRole("region", { name: "Palette" });
    this.inspector = page.getByTestId("inspector");
    this.nodes = page.locator(".react-flow__node");
  }

  async open(audience = "new"): Promise<void> {
    await this.page.goto(`/audiences/${audience}`);
    await expect(this.node("Result")).toBeVisible();
  }

  item(name: string): Locator {
    return this.palette.getByRole("button", { name, exact: true });
  }

  node(title: string): Locator {
    return this.nodes.filter({ has: this.page.getByTitle(title, { exact: true }) });
  }

  async dropAt(name: string, x: number, y: number): Promise<void> {
    await this.item(name).dragTo(this.frame, { targetPosition: { x, y } });
  }

  async dropOn(name: string, title: string, zone: keyof typeof ZONES = "and"): Promise<void> {
    const { width, height } = await this.node(title).boundingBox();
    await this.item(name).dragTo(this.node(title), {
      targetPosition: { x: width * ZONES[zone], y: height / 2 },
    });
  }

  async wire(source: string, target: string, handle: "in" | "excluded" = "in"): Promise<void> {
    await this.node(source)
      .locator("[data-handleid=out]")
      .dragTo(this.node(target).locator(`[data-handleid=${handle}]`), { steps: 4 });
  }

  async tick(...values: string[]): Promise<void> {
    for (const name of values) {
      await this.inspector.getByRole("checkbox", { name, exact: true }).check();
    }
  }

  /** Waits for the node's count to be both right and current. */
  async expectCount(title: string, count: number): Promise<void> {
    const current = this.page.locator("[data-counts=current]").locator(this.node(title));
    await expect(current.getByTestId("count")).toHaveText(written(count));
  }

  async saveAs(name: string): Promise<void> {
    await this.page.getByLabel("Audience name").fill(name);
    await this.page.getByRole("button", { name: "Save", exact: true }).click();
    await expect(this.page.getByText("Saved as version 1")).toBeVisible();
  }
}
