import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Budget, NoRoom } from "./budget";

let freed;
let budget;

beforeEach(() => {
  vi.useFakeTimers();
  freed = [];
  budget = new Budget(10_000, (ids) => freed.push(...ids));
});
afterEach(() => vi.useRealTimers());

function load(key, bytes, urgency = "awaited") {
  const entry = budget.admit(key, bytes, urgency);
  if (!entry) return undefined;
  entry.grow(bytes - entry.bytes);
  budget.settle(entry, true);
  vi.advanceTimersByTime(1);
  return entry;
}

const held = (...keys) => keys.filter((key) => budget.isLoaded(key));

test("the part that was used longest ago gives way, but never one in use", () => {
  const [, second] = ["a", "b", "c"].map((key) => load(key, 3000));
  const inUse = budget.pin("a");
  load("d", 3000);
  expect(held("a", "b", "c", "d")).toEqual(["a", "c", "d"]);
  expect(freed).toEqual([second.id]);

  expect(load("e", 8000)).toBeUndefined();
  expect(held("a", "c", "d")).toHaveLength(3);
  budget.unpin(inUse);
  load("e", 8000);
  expect([held("a", "c", "d", "e"), budget.used]).toEqual([["e"], 8000]);
});

test("a part that nobody waits for evicts only what has lain unused, and a spare one nothing", () => {
  load("preloaded", 4000, "spare");
  load("used", 4000);
  expect(load("spare", 4000, "spare")).toBeUndefined();
  load("wanted", 4000, "wanted");
  expect(held("preloaded", "used", "wanted")).toEqual(["used", "wanted"]);

  expect(load("later", 4000, "wanted")).toBeUndefined();
  vi.advanceTimersByTime(60_000);
  load("later", 4000, "wanted");
  expect(held("used", "wanted", "later")).toEqual(["wanted", "later"]);
});

test("a part that outgrows its guess stops at the budget, and leaves nothing behind", () => {
  const entry = budget.admit("large", 1000, "awaited");
  entry.grow(8000);
  expect(() => entry.grow(8000)).toThrow(NoRoom);
  expect(budget.used).toBeLessThanOrEqual(10_000);
  budget.settle(entry, false);
  entry.grow(1000);
  expect([budget.used, budget.has("large"), freed]).toEqual([0, false, [entry.id]]);
});
