// IDs under the wrong type match nobody, so an opt-out would seem to be recorded and hold for no one.

import type { Workbench } from "#engine/layers/workbench";
import { IS_DIGEST } from "#ingest/imports/matching/holders";
import { scrubbed, withoutLookalikes } from "#platform/warehouse/spelling";
import { join, type Sql, sql } from "#platform/warehouse/sql";
import { CorralError } from "#shared/errors";
import { USER_ID_TYPE } from "#shared/identifiers";
import { type Notice, notice } from "#shared/notices";

/** What an ID plainly is, whatever it was called. */
const SHAPES = {
  email: String.raw`^[^@\s]+@[^@\s]+\.[^@\s]+$`,
  phone: String.raw`^\+\d[\d\s().-]{6,}$`,
  device: "^[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$",
} as const;
type Shape = keyof typeof SHAPES;

const DEVICE_TYPES = ["idfa", "gaid", "imei", "oaid", "android_id", "caid"];

function hasShape(text: Sql, shape: Shape): Sql {
  return sql`match(${text}, ${SHAPES[shape]})`;
}

/** User IDs may be anything, so a shape is foreign only if no user's ID has it. */
async function foreignToUsers(bench: Workbench, entries: Sql): Promise<Shape[]> {
  const shapes: Shape[] = [];
  for (const shape of Object.keys(SHAPES) as Shape[]) {
    if (shape === "device" && bench.catalog.workspace.everyone.users === 0) continue;
    if (!(await bench.hasRows(sql`${entries} WHERE ${hasShape(sql`entry`, shape)}`))) continue;
    const known = await bench.stores.warehouse.rowsOfEveryShard(
      sql`SELECT 1 FROM dictionary WHERE ${hasShape(scrubbed(sql`id`), shape)} LIMIT 1`,
      bench.options,
    );
    if (known.length === 0) shapes.push(shape);
  }
  return shapes;
}

async function testOfMisfit(bench: Workbench, entries: Sql, idType: string): Promise<Sql> {
  if (idType === "email") return sql`NOT (position(entry, '@') > 0 OR ${IS_DIGEST})`;
  if (idType === "phone") {
    const digits = sql`countMatches(entry, '[0-9]')`;
    return sql`NOT (${digits} BETWEEN 5 AND 20 AND NOT match(entry, '@|^[A-Za-z]') OR ${IS_DIGEST})`;
  }
  const ofDevices: Shape[] = DEVICE_TYPES.includes(idType) ? ["email", "phone"] : [];
  const shapes = idType === USER_ID_TYPE ? await foreignToUsers(bench, entries) : ofDevices;
  return join([sql`false`, ...shapes.map((shape) => hasShape(sql`entry`, shape))], " OR ");
}

/**
 * Refuses entries of which half or more are plainly not of the type. A few strays only earn a warning,
 * since they must not hold up the others.
 */
export async function checkFit(bench: Workbench, given: Sql, idType: string): Promise<Notice[]> {
  const entries = sql`(SELECT line, ${withoutLookalikes(scrubbed(sql`text`))} AS entry
    FROM (SELECT line, entry AS text FROM ${given}))`;
  const cases = Object.keys(SHAPES).map(
    (shape) => sql`${hasShape(sql`entry`, shape as Shape)}, ${shape}`,
  );
  const { total, ...found } = await bench.row<{
    total: number;
    count: number;
    row: number;
    shape: string;
  }>(sql`
    SELECT count() AS total, countIf(isMisfit) AS count, minIf(line, isMisfit) AS row,
      argMinIf(multiIf(${join(cases)}, 'other'), line, isMisfit) AS shape
    FROM (SELECT line, entry, ${await testOfMisfit(bench, entries, idType)} AS isMisfit FROM ${entries})`);
  if (found.count === 0) return [];
  const params = { ...found, total, type: idType };
  if (2 * found.count >= total) throw new CorralError("privacy.wrongType", params);
  return [notice("privacy.someOfWrongType", params)];
}
