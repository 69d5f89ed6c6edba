// Reads a folder of uploaded files as the manual tells a consumer to. It knows the `text` and `csv` presets.
import { parse } from "csv-parse/sync";
import type { Receiver } from "./receiver";

export interface Folder {
  /** Of all files, with their folders, in the order of their names. */
  names(): Promise<string[]>;
  read(name: string): Promise<string>;
}

const FIELDS = { "{date}": "\\d{4}-\\d\\d-\\d\\d", "{time}": "\\d{6}", "{run}": "\\d{10}" };

async function idsIn(folder: Folder, name: string): Promise<string[]> {
  const text = await folder.read(name);
  if (name.endsWith(".txt")) return text.split("\n").slice(0, -1);
  return parse(text, { bom: true, from: 2 }).map(([id]) => id);
}

async function readMembers(folder: Folder, pattern: string): Promise<string[]> {
  const stem = pattern.replace(/\{\w+\}|\./g, (field) => FIELDS[field] ?? "\\.");
  const shape = new RegExp(`^(${stem}(?:-\\d{10})?)(-1-remove|-2-add)?(-part\\d+)?\\.(txt|csv)$`);
  const files = (await folder.names()).map((name) => shape.exec(name)).filter(Boolean);
  const newest = files.at(-1)?.[1];
  const members = new Set<string>();
  for (const [name, own, change] of files) {
    if (!change && own !== newest) continue;
    for (const id of await idsIn(folder, name)) {
      if (change === "-1-remove") members.delete(id);
      else members.add(id);
    }
  }
  return [...members];
}

class AlwaysEmpty extends Set<string> {
  override add(): this {
    return this;
  }
}

/** A store of files turns down no row, so `refused` stays empty. A remote's name is its pattern, which may leave out a last `-{run}`. */
export function receivingFiles(folder: Folder) {
  return {
    ...folder,
    members: (pattern: string) => readMembers(folder, pattern),
    refused: new AlwaysEmpty(),
    throttle(_requests: number) {},
    onChange: undefined as Receiver["onChange"],
    process() {},
  };
}
