import type { Source as SourceRow } from "#platform/db/generated/client";
import type { Transaction } from "#platform/db/types";
import { type Copy, cellsOf, isUnpublished, rowsAt } from "#platform/warehouse/copy-table";
import { type Sql, sql } from "#platform/warehouse/sql";
import type { ImportResult } from "#shared/imports";
import type { RemoteOrigin } from "#shared/origins";
import type { Tag } from "#shared/tags";
import type { Placeholders } from "../../connectors/placeholders";
import type { Conventions } from "../../formats/file";
import type { RemoteDefinition } from "../../source-records/read";
import type { LoadOutcome } from "../../source-records/record";
import type { MatchedCopy } from "./match-copy";

/** What a copy has received, on its way to becoming visible. */
export interface Update {
  readonly source: SourceRow;
  readonly definition: RemoteDefinition;
  readonly copy: Copy;
  /** Whether the copy is new. Then all its rows are published, in place of the `earlier` one's. */
  readonly isWhole: boolean;
  readonly earlier?: Copy | undefined;
  /** Users' rows that a file had with too few or too many cells. They are rejected, and not kept. */
  readonly misshapen?: Copy | undefined;
  /** One of a stream's many small updates. */
  readonly isContinuous: boolean;
  /** Set once the rows of a source that is keyed by an identifier have been matched. */
  readonly matched?: MatchedCopy | undefined;
  /** Of a load's window. */
  readonly placeholders?: Placeholders | undefined;
  /** Part of the transaction that publishes it. */
  commit(transaction: Transaction, outcome: LoadOutcome): Promise<void>;
}

export type Result = ImportResult & { events?: number };

export const NOTHING: Result = {
  rows: 0,
  users: 0,
  newUsers: 0,
  rejected: 0,
  warnings: [],
  tags: [],
};

/** The result of an update that changes nobody, and the start of any other. */
export function emptyResult({ matched }: Update): Result {
  if (!matched) return NOTHING;
  const { rows, figures, warnings } = matched.report;
  return { ...NOTHING, rows, ...figures, warnings: [...warnings] };
}

export function tagSourceOf({ source, definition }: Update): Tag["source"] {
  return { type: definition.origin.type, name: source.name, id: source.id };
}

/** A database spells numbers one way, while a file may have them as people write them. */
export function conventionsOf(origin: RemoteOrigin): Conventions {
  return origin.type === "s3" ? origin.reading : { decimalMark: "." };
}

/** For a FROM clause: each row that differs from what is published, with how many `more` there are of it now. */
export function selectDifferences(copy: Copy, cells: Sql = cellsOf(copy)): Sql {
  const rows = (turn: number): Sql => rowsAt(copy, turn, isUnpublished(copy));
  return sql`(SELECT user, ${cells}, sum(weight) AS more FROM (
      SELECT *, 1 AS weight FROM ${rows(copy.received)} UNION ALL SELECT *, -1 FROM ${rows(copy.published)}
    ) GROUP BY user, ${cells} HAVING more != 0)`;
}
