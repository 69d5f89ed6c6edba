import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder, root } from "../launcher/paths.mjs";

const STARTS_ENGINE =
  /\b(openTestStores|startTestServer|startWithWarehouse|startEngine|serveCorral|serveInstance|setUpHttpSyncs)\(/;

test("a test file that starts no engine is named NAME.unit.test.ts, so that `npm run check` runs it", () => {
  const plain = filesUnder("server").filter((path) => /\/[^./]+\.test\.ts$/.test(path));
  const misnamed = plain.filter(
    (path) => !STARTS_ENGINE.test(readFileSync(join(root, path), "utf8")),
  );
  expect(misnamed).toEqual([]);
});
