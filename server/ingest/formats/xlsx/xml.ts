import { SaxesParser } from "saxes";
import { decode } from "#platform/files/decode";
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { damaged } from "../streams/bytes";

/** Reads one of a workbook's files, by its path in lower case. */
export type ReadPart = (path: string) => AsyncIterable<Uint8Array>;

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Names come without their prefix, which differs between the programs that write workbooks. */
export interface XmlHandlers {
  open(name: string, attributes: Attributes, parent: string | undefined): void;
  text?(text: string, name: string | undefined, parent: string | undefined): void;
  close?(name: string): void;
}

export function longCell(): CorralError {
  return new CorralError("file.longCell", { limit: IMPORT_LIMITS.rowCharacters });
}

/** Pauses after each chunk, so that the caller can take what the handlers have gathered, or stop. */
export async function* walkXml(
  chunks: AsyncIterable<Uint8Array>,
  handlers: XmlHandlers,
): AsyncGenerator<void> {
  const parser = new SaxesParser({ position: false });
  const path: string[] = [];
  let sinceLastTag = 0;
  parser.on("opentag", ({ name: qualified, attributes }) => {
    const name = qualified.slice(qualified.indexOf(":") + 1);
    sinceLastTag = 0;
    handlers.open(name, attributes as Attributes, path.at(-1));
    if (path.push(name) > IMPORT_LIMITS.nesting) throw damaged("XLSX");
  });
  parser.on("closetag", () => {
    const name = path.pop() ?? "";
    handlers.close?.(name);
  });
  for (const event of ["text", "cdata"] as const) {
    parser.on(event, (text) => handlers.text?.(text, path.at(-1), path.at(-2)));
  }
  try {
    for await (const text of decode(chunks, "utf-8")) {
      parser.write(text);
      // The parser holds a text until its end.
      sinceLastTag += text.length;
      if (sinceLastTag > IMPORT_LIMITS.rowCharacters) throw longCell();
      yield;
    }
    parser.close();
  } catch (error) {
    const isUndecodable = error instanceof CorralError && error.code === "file.undecodable";
    throw damaged("XLSX", isUndecodable ? undefined : error);
  }
}

export async function readXml(
  chunks: AsyncIterable<Uint8Array>,
  handlers: XmlHandlers,
): Promise<void> {
  for await (const _ of walkXml(chunks, handlers));
}

/** Japanese text carries its pronunciation in `rPh`, which is no part of the cell. */
export function isCellText(name: string | undefined, parent: string | undefined): boolean {
  return name === "t" && parent !== "rPh";
}

/** Characters that XML cannot hold are written as `_x000D_`. */
export function unescaped(text: string): string {
  return text.includes("_x")
    ? text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) =>
        String.fromCharCode(Number.parseInt(code, 16)),
      )
    : text;
}
