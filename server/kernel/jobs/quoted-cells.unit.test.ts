import { expect, test } from "vitest";
import { notice } from "#shared/notices";
import { ROLE_SCOPES } from "#shared/scopes";
import { maskQuotedCells } from "./quoted-cells";

test("a job's error quotes no cell that the engine could not read", () => {
  const error = notice("sql.failed", { reason: "Cannot parse string 'O'private' as UInt64" });
  const job = { scope: "data:write", result: null, error };
  expect(maskQuotedCells({ scopes: ROLE_SCOPES.viewer }, job).error.message).toBe(
    "The SQL failed: Cannot parse string ••••",
  );
});
