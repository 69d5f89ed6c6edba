import type { Stores } from "#kernel/stores";
import { CorralError } from "#shared/errors";
import type { ReadyCheck } from "#shared/origins";
import { bindQuery, fillPath, type Placeholders } from "../../connectors/placeholders";
import { readAccess } from "../../connectors/read";
import { openBucket } from "../../connectors/s3";
import { runQuery, withClient } from "../../connectors/sql";

const LONGEST_CHECK_MS = 30_000;

/** Throws `source.notReady` unless the origin says that its data is complete. */
export async function requireReady(
  stores: Stores,
  check: ReadyCheck | undefined,
  placeholders: Placeholders,
): Promise<void> {
  const signal = AbortSignal.timeout(LONGEST_CHECK_MS);
  try {
    if (check?.type === "marker") {
      const access = await readAccess(stores, check.connection, ["s3"]);
      const path = fillPath(check.path, placeholders);
      if (!(await withClient(access, openBucket(access, signal), signal, (own) => own.has(path)))) {
        throw new CorralError("source.notReady", { check: "marker", path });
      }
    } else if (check) {
      let answer = "";
      const query = bindQuery(check.query, placeholders);
      await runQuery(stores, check.connection, query, signal, ({ rows }) => {
        answer = rows[0]?.[0] ?? "";
        return rows.length > 0;
      });
      if (/^(0*(\.0*)?|false)$/i.test(answer.trim())) {
        throw new CorralError("source.notReady", { check: "query", path: "" });
      }
    }
  } catch (error) {
    throw signal.aborted ? new CorralError("source.notReady", { check: "slow", path: "" }) : error;
  }
}
