import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { takeTurns } from "../runtime/turns";
import { formatParameter } from "./parameters";
import type { Statement } from "./sql";

// A server refuses a field over 128 KiB, and joins the fields that are all named `query`.
const BYTES_PER_FIELD = 120_000;

/** Rows that travel with a statement, which reads them as the table `given`. */
export interface Attachment {
  readonly structure: string;
  /** Bytes are in the format `RowBinary`. */
  readonly rows: readonly (readonly unknown[])[] | Buffer;
}

/**
 * The statement as a form, which unlike a URL can carry both a long text and long lists.
 * `FormData` would turn each line break into CRLF, also inside a literal of user SQL.
 */
export async function asForm(
  { text, parameters }: Statement,
  attachment?: Attachment,
): Promise<{ values: Readable; http_headers: Record<string, string> }> {
  const boundary = randomUUID();
  const pieces: Buffer[] = [];
  function add(name: string, value: string | Buffer, asFile = ""): void {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="${name}"${asFile}\r\n\r\n`;
    pieces.push(
      Buffer.from(head),
      Buffer.isBuffer(value) ? value : Buffer.from(value),
      Buffer.from("\r\n"),
    );
  }
  const turns = takeTurns();
  for (const [name, value] of Object.entries(parameters)) {
    if (turns.isOver()) await turns.next();
    add(`param_${name}`, formatParameter(value));
  }
  const query = Buffer.from(text);
  for (let start = 0; start < query.length; start += BYTES_PER_FIELD) {
    add("query", query.subarray(start, start + BYTES_PER_FIELD));
  }
  if (attachment) {
    const { structure, rows } = attachment;
    add("given_format", Buffer.isBuffer(rows) ? "RowBinary" : "JSONCompactEachRow");
    add("given_structure", structure);
    add(
      "given",
      Buffer.isBuffer(rows) ? rows : rows.map((row) => JSON.stringify(row)).join("\n"),
      '; filename="given"',
    );
  }
  return {
    values: Readable.from([Buffer.concat([...pieces, Buffer.from(`--${boundary}--\r\n`)])], {
      objectMode: false,
    }),
    http_headers: { "Content-Type": `multipart/form-data; boundary=${boundary}` },
  };
}
