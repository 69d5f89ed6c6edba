import { Readable } from "node:stream";
import { formatQueryParams } from "@clickhouse/client/dist/common/index.js";
import type { Statement } from "./sql";

// A server refuses a field over 128 KiB, and joins the fields that are all named `query`.
const CHARACTERS_PER_FIELD = 40_000;

/** Rows that travel with a statement, which reads them as the table `given`. */
export interface Attachment {
  readonly structure: string;
  readonly rows: readonly (readonly unknown[])[];
}

/** The statement as a form, which unlike a URL can carry both a long text and long lists. */
export function asForm(
  { text, parameters }: Statement,
  attachment?: Attachment,
): {
  values: Readable;
  http_headers: Record<string, string>;
} {
  const form = new FormData();
  for (const [name, value] of Object.entries(parameters)) {
    form.append(`param_${name}`, formatQueryParams({ value }));
  }
  for (let start = 0; start < text.length; start += CHARACTERS_PER_FIELD) {
    form.append("query", text.slice(start, start + CHARACTERS_PER_FIELD));
  }
  if (attachment) {
    form.append("given_format", "JSONCompactEachRow");
    form.append("given_structure", attachment.structure);
    form.append("given", new Blob([attachment.rows.map((row) => JSON.stringify(row)).join("\n")]));
  }
  const { body, headers } = new Response(form);
  return {
    values: Readable.from(body ?? [], { objectMode: false }),
    http_headers: { "Content-Type": headers.get("content-type") ?? "" },
  };
}
