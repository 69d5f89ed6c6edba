import { expect, test } from "vitest";
import lock from "../../package-lock.json";

test("the lock file lists chdb's library for every platform, or `npm ci` refuses it", () => {
  const libraries = Object.keys(lock.packages["node_modules/chdb"].optionalDependencies);
  expect(libraries.filter((name) => !lock.packages[`node_modules/${name}`])).toEqual([]);
});
