import type { Normalise } from "#engine/identifiers/forms";
import type { Hashing, PresetOptions } from "#shared/presets";

export interface IdRule {
  readonly normalise: Normalise;
  /** The platform's name for the ID under each hashing that it takes. The first is the default. */
  readonly labels: Partial<Record<Hashing, string>>;
}

/** Several IDs to a line. */
export interface Packing {
  readonly idsPerLine: number;
  pack(ids: readonly string[], label: string): string;
  unpack(line: string): string[];
}

export interface LineContainer {
  readonly kind: "lines";
  readonly extension: "txt" | "csv";
  /** Whether each file starts with the label. */
  readonly header?: boolean;
  readonly zipped?: boolean;
  readonly packing?: Packing;
}

/** One file, which may have tags beside the IDs. */
export interface TableContainer {
  readonly kind: "table";
  readonly extension: "csv" | "parquet";
}

export interface Preset {
  readonly key: string;
  readonly name: string;
  readonly container: LineContainer | TableContainer;
  /** The options that it takes, with their values until an admin sets others. */
  readonly defaults: PresetOptions;
  /** Those whose default is Corral's guess, because the platform publishes no clear rule. */
  readonly assumed: readonly (keyof PresetOptions)[];
  /** By identifier type. Without it, every type is written as it is. */
  types?(options: PresetOptions): Readonly<Record<string, IdRule>>;
  /** The types that the platform takes together on one row. */
  readonly rowTypes?: readonly string[];
}

/** The types that may share a row. Null if all may, as in a table. */
export function rowTypesOf({ container, rowTypes = [] }: Preset): string[] | null {
  return container.kind === "table" ? null : [...rowTypes];
}

export function extensionOf({ container }: Preset): string {
  return container.kind === "lines" && container.zipped ? "zip" : container.extension;
}
