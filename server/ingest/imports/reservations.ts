// What a load must leave as it is: the users whose rows were rejected, and all that a long file has no row for.
import type { Reservations } from "#engine/layers/outcome";
import type { Workbench } from "#engine/layers/workbench";
import { array, type Sql, sql } from "#platform/warehouse/sql";
import { DIMENSION_SEPARATOR } from "#shared/dimensions";
import { CorralError } from "#shared/errors";
import { findCodes, hashSlices } from "./codes";
import { ROWS_PER_SLICE } from "./dimensions";
import { consentColumns, findPossibleUsers, gatherOffers } from "./offers";
import type { Staged } from "./staged";

/** The `id`, `hash`, `line` and `problem` of each staged row that was rejected or is ambiguous. */
function rejectedRows(bench: Workbench): Sql {
  return sql`(SELECT id, hash, line, problem FROM ${bench.table("staged")}
    WHERE row IN (SELECT row FROM ${bench.table("skipped")} WHERE reason NOT IN ('superseded', 'unmatched')))`;
}

function changesStoredValues({ plan }: Staged): boolean {
  return (
    plan.tags.some(({ existing }) => existing) ||
    plan.identifiers.some(({ type }) => type.layers.length > 0)
  );
}

/**
 * A replacement leaves the user of a rejected row as they were. If it cannot tell who that is it would clear them,
 * so it refuses.
 */
export async function refuseUnknownRejected(bench: Workbench, staged: Staged): Promise<void> {
  if (!changesStoredValues(staged)) return;
  const { idIndex = 0 } = staged.options.fileRows?.plan ?? staged.plan;
  const misshapen = sql`(SELECT * FROM ${rejectedRows(bench)} WHERE problem IN ('tooFewCells', 'tooManyCells'))`;
  const doubtful = [sql`SELECT line FROM ${rejectedRows(bench)} WHERE problem = 'roundedId'`];
  // A missing or extra cell shifts those after it, so only an ID in the first column is surely in its place.
  if (idIndex > 0) {
    const known = await findCodes(bench, "misshapen_codes", misshapen);
    doubtful.push(sql`SELECT line FROM ${misshapen} WHERE id NOT IN (SELECT id FROM ${known})`);
  }
  for (const select of doubtful) {
    const [first] = await bench.rows<{ line: number }>(sql`${select} ORDER BY line LIMIT 1`);
    if (first) throw new CorralError("import.unknownRejected", { row: first.line });
  }
}

async function findSaid(bench: Workbench, staged: Staged): Promise<Reservations["said"]> {
  const { plan, options } = staged;
  const { fileRows, replace, addIdentifiers } = options;
  if (replace || !changesStoredValues(staged)) return undefined;
  // A type that is there only for new users must stay as it is for the others.
  const untold = plan.identifiers.flatMap(({ field, columns }) =>
    columns.length === 0 ? field : [],
  );
  if (!fileRows && untold.length === 0) return undefined;
  const table = await bench.createTable(
    "said",
    sql`code UInt32, field UInt32, combination String`,
    "code",
  );
  if (!fileRows) {
    // The table also says which codes the load has. No field is numbered 0.
    await bench.run(sql`INSERT INTO ${table} SELECT code, 0, '' FROM ${bench.table("codes")}`);
    return { fields: untold, table };
  }
  // Identifiers that are being added already repeat the earlier ones, and the ID column is in every row.
  const identifiers = plan.identifiers.filter(
    ({ columns }) => !addIdentifiers && !columns.some(({ index }) => index === plan.idIndex),
  );
  const fieldOfColumn = plan.names.map(
    (_, index) =>
      plan.tags.find((tag) => tag.index === index)?.field ??
      identifiers.find(({ columns }) => columns.some((column) => column.index === index))?.field ??
      0,
  );
  const users = await findCodes(bench, "said_codes", bench.table("staged"));
  for (const slice of hashSlices(fileRows.count, ROWS_PER_SLICE)) {
    // A blank row that names no dimension clears the tag in every combination.
    await bench.run(sql`
      INSERT INTO ${table}
      SELECT code, ${array("UInt32", fieldOfColumn)}[column + 1],
        if(replaceAll(combination, ${DIMENSION_SEPARATOR}, '') = '', '', combination)
      FROM (SELECT id, column, combination FROM ${fileRows.placed} WHERE ${slice} AND fault = '') AS given
      JOIN (SELECT id, code FROM ${users} WHERE ${slice}) AS coded USING id`);
  }
  return { fields: [...fieldOfColumn, ...untold], table };
}

/**
 * Call it once the accepted rows have their codes. Returns undefined if the load leaves nothing that it touches as
 * it was.
 */
export async function findReservations(
  bench: Workbench,
  staged: Staged,
  rejectedCount: number,
): Promise<Reservations | undefined> {
  const said = await findSaid(bench, staged);
  const isAtRisk = staged.options.replace
    ? changesStoredValues(staged)
    : consentColumns(bench, staged).length > 0;
  if (
    !isAtRisk ||
    (rejectedCount === 0 && !(staged.options.matched && (await bench.hasRows(rejectedRows(bench)))))
  )
    return said && { said };
  const rejected = await findPossibleUsers(bench, staged, "rejected_codes", rejectedRows(bench));
  return { said, rejected, offers: await gatherOffers(bench, staged, rejected) };
}
