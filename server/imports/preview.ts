import type { Catalog } from "../catalog/catalog";
import { type Hash, hashedTypeKey } from "../shared/identifiers";
import type { Preview, Reading } from "../shared/imports";
import { foldName } from "../shared/text";
import type { Stores } from "../stores";
import { array, sql } from "../warehouse/sql";
import { type Evidence, inferKind } from "./kinds";
import { openDelimitedFile } from "./reading/file";
import { selectEvidence, withReadings } from "./spellings";

const ROWS_SHOWN = 20;
const ROWS_JUDGED = 200;
const LONGEST_SAMPLE = 50;
const ID_HEADING =
  /^((user|customer|member|client|household|account|external|用户|客户|会员)?(id|编号)|uid)$/;
const IDENTIFIER_HEADINGS: Record<string, RegExp> = {
  email: /^(e?mail(address)?|(电子)?邮箱|电子邮件)$/,
  phone: /^((tele)?phone(number)?|mobile(phone|number)?|(手机|电话)(号|号码)?)$/,
};

function compact(name: string): string {
  return foldName(name).replace(/[\s_.-]/g, "");
}

export function isLikelyId(name: string): boolean {
  return ID_HEADING.test(compact(name));
}

export function likelyIdentifier({ identifierTypes }: Catalog, name: string): string | null {
  const [, heading = "", hash] = /^(.*?)(md5|sha256)?$/s.exec(compact(name)) ?? [];
  const type = identifierTypes.find(
    ({ key }) => compact(key) === heading || IDENTIFIER_HEADINGS[key]?.test(heading),
  );
  return type && hash ? hashedTypeKey(type.key, hash as Hash) : (type?.key ?? null);
}

/** The first rows of a file, and suggestions from them for the wizard. Nothing is written. */
export async function previewFile(
  stores: Stores,
  reading: Reading,
  signal?: AbortSignal,
): Promise<Preview> {
  const { head, encoding } = await openDelimitedFile(stores, reading);
  const catalog = await stores.catalog.read();
  const cellsOf = (index: number): string[] =>
    head.sample.slice(0, ROWS_JUDGED).map((row) => row[index] ?? "");

  // A text per column parses far faster than a list of thousands of tuples.
  const samples = head.columns.map((_, index) =>
    cellsOf(index).map((cell) => cell.slice(0, LONGEST_SAMPLE).toWellFormed()),
  );
  const lists = samples.map((cells) => JSON.stringify(cells));
  const counted = sql`(
    SELECT field, arrayJoin(JSONExtract(list, 'Array(String)')) AS spelling, count() AS cells, 1 AS firstPlace
    FROM (SELECT list, position - 1 AS field FROM (SELECT ${array("String", lists)} AS lists)
      ARRAY JOIN lists AS list, arrayEnumerate(lists) AS position)
    GROUP BY field, spelling)`;
  const evidence = await stores.warehouse.home.rows<Evidence>(
    selectEvidence(sql`(${withReadings(counted, [], catalog.workspace.timeZone)})`),
    { signal },
  );

  const idIndex = head.columns.findIndex(isLikelyId);
  return {
    delimiter: head.delimiter,
    encoding,
    rows: head.sample
      .slice(0, ROWS_SHOWN)
      .map((row) => head.columns.map((_, index) => row[index] ?? "")),
    columns: head.columns.map((name, index) => {
      const existing = catalog.findTag(name);
      return {
        name,
        likelyKind: inferKind(evidence.find(({ field }) => field === index)),
        likelyMultiple: cellsOf(index).some((cell) => /\S\|\S/.test(cell)),
        likelyId: index === idIndex,
        likelyIdentifier: likelyIdentifier(catalog, name),
        existing: existing ? { kind: existing.kind, multiple: existing.multiple } : null,
      };
    }),
  };
}
