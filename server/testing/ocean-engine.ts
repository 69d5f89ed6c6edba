import { PbfReader } from "pbf";

interface IdItem {
  dataType?: number;
  id?: string;
}

function readItem(field: number, item: IdItem, reader: PbfReader): void {
  if (field === 2) item.dataType = reader.readVarint();
  if (field === 3) item.id = reader.readString();
}

/** The items in a line of an Ocean Engine file, read by pbf, which shares no code with the writer. */
export function itemsOfLine(line: string): IdItem[] {
  return new PbfReader(Buffer.from(line, "base64")).readFields<IdItem[]>((field, items, reader) => {
    if (field === 1) items.push(reader.readMessage(readItem, {}));
  }, []);
}
