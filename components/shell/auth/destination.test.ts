import { expect, test } from "vitest";
import { destination } from "./destination";

const origin = "http://localhost:3000";

test("signing in returns to the page that was asked for", () => {
  expect(destination("/tags?tag=city", origin)).toBe(`${origin}/tags?tag=city`);
});

test.each(["//example.com", "/\\example.com", "https://example.com", "javascript:0", "http://["])(
  "%s does not lead off the site",
  (next) => expect(destination(next, origin)).toBe(origin),
);
