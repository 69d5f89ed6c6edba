import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { damaged } from "../streams/bytes";
import { isCellText, longCell, unescaped, walkXml } from "./xml";

const STRINGS_PER_PAGE = 1024;
const PAGE_OVERHEAD = STRINGS_PER_PAGE * Uint32Array.BYTES_PER_ELEMENT;

/** As bytes, texts take a fraction of the memory that as many strings would. */
class Page {
  readonly ends = new Uint32Array(STRINGS_PER_PAGE);
  bytes = Buffer.allocUnsafeSlow(16 * STRINGS_PER_PAGE);

  add(position: number, text: string, size: number): void {
    const start = this.ends[position - 1] ?? 0;
    const end = start + size;
    if (end > this.bytes.length) this.resize(Math.ceil(end * 1.5));
    this.bytes.write(text, start);
    this.ends[position] = end;
    if (position === STRINGS_PER_PAGE - 1) this.resize(end);
  }

  private resize(size: number): void {
    const resized = Buffer.allocUnsafeSlow(size);
    this.bytes.copy(resized);
    this.bytes = resized;
  }
}

/** The texts that cells refer to by number. They are read only as far as needed, so a preview is quick. */
export class SharedStrings {
  private readonly pages: Page[] = [];
  private readonly reading: AsyncGenerator<void> | undefined;
  private count = 0;
  private size = 0;

  constructor(chunks: AsyncIterable<Uint8Array> | undefined) {
    let current = "";
    this.reading =
      chunks &&
      walkXml(chunks, {
        open(name) {
          if (name === "si") current = "";
        },
        text(text, name, parent) {
          if (isCellText(name, parent)) current += text;
          if (current.length > IMPORT_LIMITS.rowCharacters) throw longCell();
        },
        close: (name) => {
          if (name === "si") this.add(unescaped(current));
        },
      });
  }

  async readUpTo(index: number): Promise<void> {
    while (this.count <= index) {
      if (!this.reading || (await this.reading.next()).done) throw damaged("XLSX");
    }
  }

  /** The checksum comes last, and vouches for the texts that were used. */
  async readToEnd(): Promise<void> {
    for await (const _ of this.reading ?? []);
  }

  get(index: number): string {
    const page = this.pages[Math.floor(index / STRINGS_PER_PAGE)];
    const position = index % STRINGS_PER_PAGE;
    return page?.bytes.toString("utf8", page.ends[position - 1] ?? 0, page.ends[position]) ?? "";
  }

  private add(text: string): void {
    const position = this.count++ % STRINGS_PER_PAGE;
    const size = Buffer.byteLength(text);
    this.size += size + (position === 0 ? PAGE_OVERHEAD : 0);
    if (this.size > IMPORT_LIMITS.sharedStringBytes) {
      throw new CorralError("file.tooMuchText", {
        limit: IMPORT_LIMITS.sharedStringBytes / 2 ** 20,
      });
    }
    if (position === 0) this.pages.push(new Page());
    this.pages.at(-1)?.add(position, text, size);
  }
}
