// The name and the columns of a table of members, and the comment that marks it as Corral's.

import type { Remote } from "#shared/destinations";
import { CorralError } from "#shared/errors";
import type { Format, FormatId } from "#shared/packages";
import { foldName } from "#shared/text";
import type { Row, Target } from "../define";
import { type Column, type Dialect, type FoundTable, ID_COLUMN, type Member } from "./database";

/** PostgreSQL's limit. MySQL's is 64 characters, but it has to spell them in the name of a file. */
const LONGEST_NAME_BYTES = 63;
/** Whether capitals count in a table's name depends on the server. MySQL takes no character beyond U+FFFF. */
const UNPLAIN = /[^\p{Ll}\p{Lo}\p{Lm}\p{M}0-9_]|[^\0-\uFFFF]/u;

/** The prefix keeps the name clear of reserved words, and of other people's tables. */
export function tableNameFor(audienceName: string): string {
  const words = audienceName.normalize("NFKC").toLowerCase().split(UNPLAIN).filter(Boolean);
  let name = `corral_${words.join("_") || "audience"}`;
  while (Buffer.byteLength(name) > LONGEST_NAME_BYTES) name = name.slice(0, -1);
  return name;
}

export function kindOf({ idType, hash }: FormatId): string {
  return hash ? `${idType}_${hash}` : idType;
}

/** It has the table's name, because a copy or a renamed table keeps the comment but is someone else's. */
export function markOf(table: string, kind: string): string {
  return `Corral keeps ${table} in step. IDs: ${kind}`;
}

/** Undefined unless Corral made the table. */
export function toRemote({ name, comment }: FoundTable): Remote | undefined {
  const start = markOf(name, "");
  return comment.startsWith(start)
    ? { id: name, name, kind: comment.slice(start.length) }
    : undefined;
}

export function columnsOf({ format, columns }: Pick<Target, "format" | "columns">): Column[] {
  return [
    ...format.moreIds.map((id): Column => ({ name: kindOf(id), kind: "choice", multiple: true })),
    ...columns.map(({ key, kind, multiple }) => ({ name: key, kind, multiple })),
  ];
}

export function toMember(format: Format, { id, ids, tags }: Row): Member {
  const cells = [
    ...format.moreIds.map(({ idType }) => ids[idType] ?? []),
    ...format.columns.map((key) => tags[key] ?? []),
  ];
  return { id, cells };
}

type Limits = Omit<Dialect<unknown>, "connect">;

function checkColumns(
  { name: platform, longestColumn, forbiddenColumn }: Limits,
  format: Format,
): void {
  const seen = new Map<string, string>();
  for (const column of [ID_COLUMN, ...format.moreIds.map(kindOf), ...format.columns]) {
    const length = longestColumn.unit === "bytes" ? Buffer.byteLength(column) : column.length;
    if (length > longestColumn.most)
      throw new CorralError("memberTable.longColumn", { platform, column, ...longestColumn });
    if (forbiddenColumn.test(column))
      throw new CorralError("memberTable.badColumn", { platform, column });
    const first = seen.get(foldName(column));
    if (first !== undefined)
      throw new CorralError("memberTable.sameColumn", { first, second: column });
    seen.set(foldName(column), column);
  }
}

/** Other columns can be made to fit, but readers of a table count on its kind of ID. */
export function checkKind(platform: string, format: Format, { name, kind }: Remote): void {
  const wanted = kindOf(format);
  if (kind !== undefined && kind !== wanted)
    throw new CorralError("fit.otherKind", { platform, remote: name, kind, wanted });
}

export function checkLayout(limits: Limits, format: Format, remote: Remote): void {
  const { name } = remote;
  if (UNPLAIN.test(name) || /^\d/.test(name))
    throw new CorralError("memberTable.badName", { table: name });
  const [bytes, most] = [Buffer.byteLength(name), LONGEST_NAME_BYTES];
  if (bytes > most)
    throw new CorralError("fit.longName", { platform: limits.name, remote: name, most, bytes });
  checkKind(limits.name, format, remote);
  checkColumns(limits, format);
}
