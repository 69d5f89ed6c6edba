// Cuts JSON Lines, or one JSON array, into its records without holding more than one of them.
import { CorralError } from "#shared/errors";
import { IMPORT_LIMITS } from "#shared/limits/imports";
import { longRow } from "./streams/csv";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MAY_LOSE_DIGITS = /[:,[]\s*-?(?:[\d.]{16}|[\d.]+[eE])|^-?\d/;

/** A number that a double would change, such as an ID of 19 digits, is kept as it is written. */
function parseRecord(text: string): unknown {
  const record: unknown = JSON.parse(text);
  if (!MAY_LOSE_DIGITS.test(text)) return record;
  const isSafe = (token: string): boolean =>
    token.startsWith('"') || /^[\d.-]{1,15}$/.test(token) || String(Number(token)) === token;
  return JSON.parse(
    text.replace(STRING_OR_NUMBER, (token) => (isSafe(token) ? token : `"${token}"`)),
  );
}

/** What may come next outside a record. */
type Place = "start" | "line" | "firstItem" | "item" | "comma" | "end";

class RecordSplitter {
  private place: Place = "start";
  private count = 0;
  private isInRecord = false;
  private held = "";
  private depth = 0;
  private isInString = false;
  private isEscaped = false;

  /** The records that end in this piece of the text. */
  *write(text: string): Generator<unknown> {
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      const character = text.charAt(index);
      if (!this.isInRecord) {
        if (!this.startsRecord(character)) continue;
        this.isInRecord = true;
        start = index;
      }
      if (this.isEscaped) this.isEscaped = false;
      else if (this.isInString && character === "\\") this.isEscaped = true;
      else if (character === '"') this.isInString = !this.isInString;
      else if (this.isInString) continue;
      else if (character === "{" || character === "[") this.descend();
      else if (this.depth > 0 && (character === "}" || character === "]")) {
        if (--this.depth === 0) yield this.finish(text.slice(start, index + 1));
      } else if (this.depth === 0 && (character === "," || character === "]")) {
        // Only what follows it ends a lone string or number, and that is read again.
        yield this.finish(text.slice(start, index--));
      }
    }
    if (this.isInRecord) this.hold(text.slice(start));
  }

  end(): void {
    if (this.isInRecord || (this.place !== "line" && this.place !== "end")) throw this.invalid();
  }

  private invalid(cause?: unknown): CorralError {
    return new CorralError("file.badJson", { record: this.count + 1 }, { cause });
  }

  private descend(): void {
    if (++this.depth > IMPORT_LIMITS.nesting) {
      throw new CorralError("file.nestedTooDeep", { limit: IMPORT_LIMITS.nesting });
    }
  }

  private startsRecord(character: string): boolean {
    const { place } = this;
    if (" \t\r\n".includes(character)) return false;
    if (character === "{" && (place === "start" || place === "line")) {
      this.place = "line";
      return true;
    }
    if (character === "[" && place === "start") this.place = "firstItem";
    else if (character === "]" && (place === "firstItem" || place === "comma")) this.place = "end";
    else if (character === "," && place === "comma") this.place = "item";
    else if (place === "firstItem" || place === "item") {
      this.place = "comma";
      return true;
    } else throw this.invalid();
    return false;
  }

  private hold(text: string): void {
    this.held += text;
    if (this.held.length > IMPORT_LIMITS.rowCharacters) throw longRow(this.count + 1);
  }

  private finish(rest: string): unknown {
    this.hold(rest);
    try {
      const record = parseRecord(this.held);
      this.count++;
      this.held = "";
      this.isInRecord = false;
      return record;
    } catch (cause) {
      throw this.invalid(cause);
    }
  }
}

export async function* readRecords(texts: AsyncIterable<string>): AsyncGenerator<unknown[]> {
  const splitter = new RecordSplitter();
  for await (const text of texts) yield [...splitter.write(text)];
  splitter.end();
}
