// As much of Thrift's compact protocol as it takes to copy a Parquet footer with a few changes.
// Values stay encoded until they are asked for. hyparquet decodes a whole footer, and a hostile one of 30 MiB costs it 2 GiB.
import { damaged } from "../streams/bytes";

const TRUE = 1;
const FALSE = 2;
const BYTE = 3;
const I16 = 4;
const I32 = 5;
const I64 = 6;
const DOUBLE = 7;
const BINARY = 8;
const LIST = 9;
const SET = 10;
export const STRUCT = 12;
const DEEPEST = 16;
const LONG_LIST = 15;

/** A value as it is encoded. */
export interface Value {
  readonly type: number;
  readonly bytes: Uint8Array;
}

export type Struct = Map<number, Value>;

class Cursor {
  position = 0;

  constructor(private readonly bytes: Uint8Array) {}

  byte(): number {
    const byte = this.bytes[this.position++];
    if (byte === undefined) throw damaged("Parquet");
    return byte;
  }

  unsigned(): number {
    for (let value = 0, scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw damaged("Parquet");
  }

  signed(): number {
    const zigzag = this.unsigned();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  value(type: number): Value {
    const start = this.position;
    this.skip(type, 0);
    return { type, bytes: this.bytes.subarray(start, this.position) };
  }

  fields(visit: (id: number, type: number) => void): void {
    let id = 0;
    for (let header = this.byte(); header !== 0; header = this.byte()) {
      id = header >> 4 === 0 ? this.signed() : id + (header >> 4);
      visit(id, header & 15);
    }
  }

  items(visit: (type: number) => void): void {
    const header = this.byte();
    const count = header >> 4 === LONG_LIST ? this.unsigned() : header >> 4;
    // A field's type says whether it is true, but an item takes a byte for that.
    const type = (header & 15) <= FALSE ? BYTE : header & 15;
    for (let index = 0; index < count; index++) visit(type);
  }

  private skip(type: number, depth: number): void {
    if (depth > DEEPEST) throw damaged("Parquet");
    if (type === BYTE) this.position += 1;
    else if (type === DOUBLE) this.position += 8;
    else if (type === I16 || type === I32 || type === I64) this.unsigned();
    else if (type === BINARY) this.position = this.unsigned() + this.position;
    else if (type === LIST || type === SET) this.items((item) => this.skip(item, depth + 1));
    else if (type === STRUCT) this.fields((_, field) => this.skip(field, depth + 1));
    else if (type !== TRUE && type !== FALSE) throw damaged("Parquet");
    if (this.position > this.bytes.length) throw damaged("Parquet");
  }
}

function cursorAt(value: Value | undefined, type: number): Cursor {
  if (value?.type !== type) throw damaged("Parquet");
  return new Cursor(value.bytes);
}

export function readStruct(value: Value | undefined): Struct {
  const cursor = cursorAt(value, STRUCT);
  const struct: Struct = new Map();
  cursor.fields((id, type) => {
    if (id < 0 || id > 255) throw damaged("Parquet");
    struct.set(id, cursor.value(type));
  });
  return struct;
}

export function readList(value: Value | undefined, most: number): Value[] {
  const cursor = cursorAt(value, LIST);
  const items: Value[] = [];
  cursor.items((type) => {
    if (items.push(cursor.value(type)) > most) throw damaged("Parquet");
  });
  return items;
}

export function readInteger(value: Value | undefined): number {
  const integer = cursorAt(value, value?.type === I32 ? I32 : I64).signed();
  if (integer < 0 || !Number.isSafeInteger(integer)) throw damaged("Parquet");
  return integer;
}

export function readText(value: Value | undefined): string {
  const cursor = cursorAt(value, BINARY);
  cursor.unsigned();
  return new TextDecoder().decode(value?.bytes.subarray(cursor.position));
}

function unsignedBytes(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...unsignedBytes(Math.floor(value / 128))];
}

export function integer(value: number): Value {
  return { type: I64, bytes: Uint8Array.from(unsignedBytes(value * 2)) };
}

export function listOfStructs(items: readonly Value[]): Value {
  const header = Uint8Array.of((LONG_LIST << 4) | STRUCT, ...unsignedBytes(items.length));
  return { type: LIST, bytes: Buffer.concat([header, ...items.map(({ bytes }) => bytes)]) };
}

export function struct(fields: Iterable<readonly [number, Value]>): Value {
  const encoded = [...fields].flatMap(([id, { type, bytes }]) => [
    Uint8Array.of(type, ...unsignedBytes(id * 2)),
    bytes,
  ]);
  return { type: STRUCT, bytes: Buffer.concat([...encoded, Uint8Array.of(0)]) };
}
