import { TupleParam } from "@clickhouse/client";

/** A value that travels beside the statement, never in its text. */
class Parameter {
  constructor(
    readonly type: string,
    readonly value: unknown,
  ) {}
}

/** A SELECT that takes so long to write that other requests must be served meanwhile. Sending it has it written. */
export class Deferred {
  written: Sql | undefined;
  private writing: Promise<Sql> | undefined;

  constructor(private readonly write: () => Promise<Sql>) {}

  /** It is written once, however many shards it is sent to. It may have no deferred piece of its own. */
  async complete(): Promise<Sql> {
    this.writing ??= this.write();
    this.written = await this.writing;
    return this.written;
  }
}

/** A piece of SQL. Only `raw` puts text into it; anything else that is interpolated is bound. */
export class Sql {
  constructor(readonly parts: readonly (string | Parameter | Deferred | Sql)[]) {}
}

export interface Statement {
  readonly text: string;
  readonly parameters: Record<string, unknown>;
}

/** For keywords and names that the code itself makes up. */
export function raw(text: string | number): Sql {
  return new Sql([String(text)]);
}

export function deferred(write: () => Promise<Sql>): Sql {
  return new Sql([new Deferred(write)]);
}

export function bound(type: string, value: unknown): Sql {
  return new Sql([new Parameter(type, value)]);
}

function toSql(value: Sql | string | number): Sql {
  if (value instanceof Sql) return value;
  if (typeof value === "string") return bound("String", value);
  if (!Number.isInteger(value)) return bound("Float64", value);
  return bound(value >= 0 && value < 2 ** 32 ? "UInt32" : "Int64", value);
}

export function sql(texts: TemplateStringsArray, ...values: (Sql | string | number)[]): Sql {
  return new Sql(
    texts.flatMap((text, index) => {
      const value = values[index];
      return value === undefined ? [text] : [text, toSql(value)];
    }),
  );
}

export function join(pieces: readonly Sql[], separator = ", "): Sql {
  return new Sql(pieces.flatMap((piece, index) => (index === 0 ? [piece] : [separator, piece])));
}

export function unionAll(selects: readonly Sql[]): Sql {
  return join(selects, "\nUNION ALL\n");
}

export function tuple(...values: unknown[]): TupleParam {
  return new TupleParam(values);
}

// A server refuses a form field over 128 KiB. Escaping and UTF-8 can triple a text's length.
const ARRAY_PIECE_BYTES = 120_000;

function sizeOnWire(item: unknown): number {
  // Lists of codes and ordinals are the longest, and three digits hold about ten bits.
  if (typeof item === "number" && item >>> 0 === item)
    return 2 + Math.ceil((32 - Math.clz32(item)) * 0.3);
  if (item instanceof TupleParam) {
    return item.values.reduce((total: number, value) => total + sizeOnWire(value), 2);
  }
  return typeof item === "string" ? Buffer.byteLength(item) * 2 + 3 : String(item).length + 1;
}

/** Binds a list of any length, as few arrays as the server's limit on one parameter allows. */
export function array(itemType: string, items: readonly unknown[]): Sql {
  // Exact numbers are held as text, and a list takes a decimal only without its quotes.
  const asText = itemType.replace(/Decimal\([\d, ]+\)/g, "String");
  if (asText !== itemType) return sql`CAST(${array(asText, items)}, 'Array(${raw(itemType)})')`;

  const pieces: unknown[][] = [[]];
  let bytes = 0;
  for (const item of items) {
    const size = sizeOnWire(item);
    if (bytes + size > ARRAY_PIECE_BYTES) {
      pieces.push([]);
      bytes = 0;
    }
    pieces.at(-1)?.push(item);
    bytes += size;
  }
  const arrays = pieces.map((piece) => bound(`Array(${itemType})`, piece));
  return arrays.length === 1 ? join(arrays) : sql`arrayConcat(${join(arrays)})`;
}

/** The right side of IN, for a list of any length that the statement also uses as it is. */
export function elementsOf(list: Sql): Sql {
  return sql`(SELECT arrayJoin(${list}))`;
}

/**
 * The right side of IN. The engine makes no set of a list over 1 MiB, and walks it for every row instead,
 * so a long one becomes a subquery.
 */
export function among(itemType: string, items: readonly unknown[]): Sql {
  const list = array(itemType, items);
  let bytes = 0;
  const isLong = items.some((item) => {
    bytes += sizeOnWire(item);
    return bytes > ARRAY_PIECE_BYTES;
  });
  return isLong ? elementsOf(list) : list;
}

export function render(root: Sql): Statement {
  const parameters: Record<string, unknown> = {};
  // Equal scalars, and the same list used twice, share one parameter.
  const names = new Map<unknown, string>();
  const write = (part: Sql["parts"][number] | undefined): string => {
    if (part === undefined) throw new Error("A deferred SELECT needs `renderInTurns`");
    if (typeof part === "string") return part;
    if (part instanceof Deferred) return write(part.written);
    if (part instanceof Sql) return part.parts.map(write).join("");
    const identity = typeof part.value === "object" ? part : `${part.type} ${part.value}`;
    const name = names.get(identity) ?? `p${names.size}`;
    names.set(identity, name);
    parameters[name] = part.value;
    return `{${name}:${part.type}}`;
  };
  return { text: write(root), parameters };
}

function deferredIn({ parts }: Sql, found: Deferred[]): Deferred[] {
  for (const part of parts) {
    if (part instanceof Deferred) found.push(part);
    else if (part instanceof Sql) deferredIn(part, found);
  }
  return found;
}

/** As `render`, for SQL that may have deferred pieces. */
export async function renderInTurns(root: Sql): Promise<Statement> {
  for (const part of deferredIn(root, [])) await part.complete();
  return render(root);
}

/** A name that someone else chose, such as a database's. */
export function identifier(name: string): Sql {
  return bound("Identifier", name);
}

/** For a view, whose text the engine stores, so that it can take no bound value. */
export function literal(text: string): Sql {
  return raw(`unhex('${Buffer.from(text).toString("hex")}')`);
}

/** A name for where the engine takes no bound one, such as after AS. */
export function quotedName(name: string): Sql {
  const bytes = [...Buffer.from(name)].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`);
  return raw(`\`${/^\w+$/.test(name) ? name : bytes.join("")}\``);
}
