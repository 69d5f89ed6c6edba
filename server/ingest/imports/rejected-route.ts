import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import { requireScope } from "#kernel/actor/actor";
import { findHiddenJobs } from "#kernel/jobs/hidden";
import { defineStreamRoute, type StreamRoute } from "#kernel/procedure/stream-route";
import { unmatchedRowsOf } from "#kernel/uploads/retention";
import { CorralError } from "#shared/errors";
import { notice, translateNotice } from "#shared/notices";

type StoredRow = [line: number, problem: string, column: number, cells: string[]];

function toCsvLine(cells: readonly string[]): Buffer {
  // A spreadsheet would run a cell that starts with = or @, but a negative number is only a number.
  const cast = {
    string: (value: string) => ({ value, escape_formulas: !/^[+-]?[\d.,]+$/.test(value) }),
  };
  // A tab in front would get an apostrophe too, which a later import would take for a part of the text.
  const trimmed = cells.map((cell) => cell.replace(/^[\t\r]+/, ""));
  return Buffer.from(stringify([trimmed], { cast }));
}

async function* toCsv(
  stored: Readable,
  columns: readonly string[],
  locale: string,
): AsyncIterable<Buffer> {
  const reasons = new Map<string, string>();
  // Without the mark, Excel reads UTF-8 as the local code page.
  yield Buffer.from("\uFEFF");
  yield toCsvLine(["row", "reason", ...columns]);
  for await (const text of createInterface({ input: stored })) {
    const [line, problem, index, cells] = JSON.parse(text) as StoredRow;
    const column = columns[index] ?? "";
    const key = `${problem} ${column}`;
    const reason =
      reasons.get(key) ??
      translateNotice(notice("import.rejectedRow", { problem, column }), locale);
    reasons.set(key, reason);
    yield toCsvLine([String(line), reason, ...cells]);
  }
}

const starterSchema = z.object({ id: z.string() });

interface Download {
  readonly name: string;
  readonly summary: string;
  readonly missing: "import.noRejectedRows" | "match.noUnmatchedRows";
  /** Whether the rows may have tags that the job does not mention, as when none of them was loaded. */
  readonly mayHaveOtherTags?: boolean;
  recordOf(jobId: string): string;
}

function defineDownload({
  name,
  summary,
  missing,
  mayHaveOtherTags,
  recordOf,
}: Download): StreamRoute {
  return defineStreamRoute({
    method: "GET",
    path: `/imports/{jobId}/${name}`,
    scope: "imports:write",
    summary,
    query: z.strictObject({ locale: z.enum(["en", "zh"]).default("en") }),
    responseType: "text/csv",
    async handle({ stores, actor, params, query }) {
      const { jobId = "" } = params;
      const rows = await stores.db.rejectedRows.findUnique({
        where: { jobId: recordOf(jobId) },
      });
      const hidden = await findHiddenJobs(stores, actor, jobId);
      // The record of unmatched rows is not a job's ID, and must not get past the test for hidden jobs as one.
      const job = await stores.db.job.findUnique({ where: { id: jobId }, select: { actor: true } });
      if (!rows || !job || hidden.length > 0) throw new CorralError(missing);
      const isOwn = starterSchema.safeParse(job.actor).data?.id === actor.id;
      if (mayHaveOtherTags && !isOwn && (await stores.catalog.read()).hidden?.tagKeys.length)
        requireScope(actor, "tags:restricted");
      const csv = toCsv(await stores.files.read(rows.fileKey), rows.columns, query.locale);
      return new Response(Readable.toWeb(Readable.from(csv)) as ReadableStream, {
        headers: {
          "content-type": "text/csv; charset=utf-8",
          "content-disposition": `attachment; filename="${name}-rows.csv"`,
        },
      });
    },
  });
}

export const rejectedRowsRoute = defineDownload({
  name: "rejected",
  summary: "Download the rows that an import rejected, each with its row number and reason",
  missing: "import.noRejectedRows",
  recordOf: (jobId) => jobId,
});

export const unmatchedRowsRoute = defineDownload({
  name: "unmatched",
  summary:
    "Download the rows of an import that matched nobody or several users, each with its reason",
  missing: "match.noUnmatchedRows",
  mayHaveOtherTags: true,
  recordOf: unmatchedRowsOf,
});
