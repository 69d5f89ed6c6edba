import type { Browser, Page } from "@playwright/test";

/** What these add to a page is not undone by `reset`, so the next test gets another page. */
const LASTING = ["addInitScript", "exposeBinding", "exposeFunction", "setViewportSize"] as const;

/** The events that tests may listen to are named, because Playwright listens to others itself. */
const HEARD = ["console", "dialog", "download", "pageerror", "request", "response"];

/**
 * The page that a worker's tests use in turn. A new one would fetch and compile all the app's
 * scripts again, and Playwright's own `reuseContext` empties the cache too.
 */
export class Tab {
  private kept?: { page: Page; url: string };

  constructor(private readonly browser: Browser) {}

  /** Gives a blank page, with no cookies and nothing stored. */
  async open(url: string): Promise<Page> {
    if (this.kept?.url === url) return this.kept.page;
    await this.close();
    const storageState = { cookies: [], origins: [] };
    const context = await this.browser.newContext({ baseURL: url, storageState });
    const page = await context.newPage();
    for (const name of LASTING) {
      const real = page[name].bind(page);
      page[name] = (...args) => {
        this.kept.url = "";
        return real(...args);
      };
    }
    this.kept = { page, url };
    return page;
  }

  async reset(): Promise<void> {
    const { page } = this.kept;
    const context = page.context();
    for (const other of context.pages()) if (other !== page) await other.close();
    // The icon shares the app's storage, and runs nothing that could write to it again.
    await page.goto("/icon.svg");
    await page.evaluate("localStorage.clear(); sessionStorage.clear()");
    await page.goto("about:blank");
    await context.clearCookies();
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.emulateMedia({ colorScheme: "light", media: null });
    await page.mouse.move(0, 0);
    for (const event of HEARD) page.removeAllListeners(event);
  }

  async close(): Promise<void> {
    await this.kept?.page.context().close();
  }
}
