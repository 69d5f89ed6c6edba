import { posix } from "node:path";
import { damaged } from "../streams/bytes";
import { type NumberStyle, styleOf } from "./numbers";
import { type ReadPart, readXml, unescaped, walkXml } from "./xml";

export interface Sheet {
  readonly name: string;
  readonly path: string;
  readonly isHidden: boolean;
}

export interface Workbook {
  /** Those that have a value in some cell. */
  readonly sheets: readonly Sheet[];
  readonly stringsPath: string | undefined;
  readonly stylesPath: string | undefined;
  readonly countsFrom1904: boolean;
}

interface Relationship {
  readonly id: string | undefined;
  readonly type: string;
  readonly path: string;
}

// Excel itself allows 65,490 cell formats.
const MOST_ITEMS = 100_000;

function add<Item>(items: Item[], item: Item): void {
  if (items.push(item) > MOST_ITEMS) throw damaged("XLSX");
}

async function readRelationships(read: ReadPart, owner: string): Promise<Relationship[]> {
  const { dir, base } = posix.parse(owner);
  const relationships: Relationship[] = [];
  await readXml(read(posix.join(dir, "_rels", `${base}.rels`)), {
    open(name, { Id, Type = "", Target = "" }) {
      if (name !== "Relationship") return;
      const path = posix.resolve("/", dir, Target).slice(1).toLowerCase();
      add(relationships, { id: Id, type: posix.basename(Type), path });
    },
  });
  return relationships;
}

async function hasValues(read: ReadPart, path: string): Promise<boolean> {
  let found = false;
  const open = (name: string): void => {
    found ||= name === "v" || name === "is";
  };
  for await (const _ of walkXml(read(path), { open })) if (found) break;
  return found;
}

export async function readWorkbook(read: ReadPart): Promise<Workbook> {
  const main = (await readRelationships(read, "")).find(({ type }) => type === "officeDocument");
  if (!main) throw damaged("XLSX");
  const relationships = await readRelationships(read, main.path);
  const pathOf = (wanted: string): string | undefined =>
    relationships.find(({ type }) => type === wanted)?.path;
  const worksheets = new Map(
    relationships.flatMap(({ id, type, path }) => (type === "worksheet" ? [[id, path]] : [])),
  );

  const listed: Sheet[] = [];
  let countsFrom1904 = false;
  await readXml(read(main.path), {
    open(name, attributes, parent) {
      if (name === "workbookPr" && parent === "workbook")
        countsFrom1904 = /^(1|true)$/.test(attributes.date1904 ?? "");
      if (name !== "sheet") return;
      const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
      const path = worksheets.get(id);
      worksheets.delete(id);
      const isHidden = (attributes.state ?? "visible") !== "visible";
      if (path) add(listed, { name: unescaped(attributes.name ?? ""), path, isHidden });
    },
  });
  if (new Set(listed.map(({ path }) => path)).size < listed.length) throw damaged("XLSX");
  const sheets: Sheet[] = [];
  for (const sheet of listed) if (await hasValues(read, sheet.path)) sheets.push(sheet);
  return {
    sheets,
    stringsPath: pathOf("sharedStrings"),
    stylesPath: pathOf("styles"),
    countsFrom1904,
  };
}

/** By the number that a cell gives as its style. */
export async function readStyles(read: ReadPart, { stylesPath }: Workbook): Promise<NumberStyle[]> {
  if (!stylesPath) return [];
  const formats: [number, string][] = [];
  const used: number[] = [];
  await readXml(read(stylesPath), {
    open(name, { numFmtId, formatCode = "" }, parent) {
      if (name === "numFmt" && parent === "numFmts")
        add(formats, [Number(numFmtId), formatCode.slice(0, 255)]);
      if (name === "xf" && parent === "cellXfs") add(used, Number(numFmtId ?? 0));
    },
  });
  const codes = new Map(formats);
  return used.map((id) => styleOf(id, codes.get(id)));
}
