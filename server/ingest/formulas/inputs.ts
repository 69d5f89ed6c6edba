// The tags that a formula names, and the columns in which they are handed to it.

import type { Catalog, CatalogTag } from "#kernel/catalog/catalog";
import { combinationOf } from "#shared/dimensions";
import { CorralError } from "#shared/errors";
import { FORMULA_LIMITS, writeInput } from "#shared/formulas";
import { foldValue } from "#shared/spelling";
import type { TagKind } from "#shared/tags";
import type { Term } from "./parse";

export interface Input {
  readonly tag: CatalogTag;
  /** A value of each of the tag's dimensions, as typed. */
  readonly dimensions: readonly string[];
  /** What the keys of its values begin with. */
  readonly combination: string;
  /** From 1. */
  readonly position: number;
}

const TYPES: Record<TagKind, string> = {
  number: "Float64",
  date: "Date32",
  boolean: "Bool",
  choice: "String",
};

export function columnOf({ position }: Input): string {
  return `input${position}`;
}

/** For a choice tag. Its keys are worked out once, however often the formula compares it. */
export function keyColumnOf({ position }: Input): string {
  return `key${position}`;
}

export function itemTypeOf({ tag }: Input): string {
  return TYPES[tag.kind];
}

export function typeOf(input: Input): string {
  return `${input.tag.multiple ? "Array" : "Nullable"}(${itemTypeOf(input)})`;
}

/** Of the table `given`. No formula can name `code`, since each name in it is replaced by an input's column. */
export function structureOf(inputs: readonly Input[]): string {
  return ["code UInt32", ...inputs.map((input) => `${columnOf(input)} ${typeOf(input)}`)].join(
    ", ",
  );
}

export function showInput({ tag, dimensions }: Input): string {
  return writeInput(tag.key, dimensions);
}

/** The name and the subscripts of a term such as `views['/pricing']['7d']`. */
function readSubscripts(term: Term): { name: string; subscripts: Term[] } | undefined {
  if (term.type === "name") return { name: term.name, subscripts: [] };
  if (term.type !== "call" || term.name !== "arrayElement") return undefined;
  const [inner, subscript] = term.operands;
  const found = inner && subscript && readSubscripts(inner);
  return found && { name: found.name, subscripts: [...found.subscripts, subscript] };
}

export class Inputs {
  readonly all: Input[] = [];

  constructor(private readonly catalog: Catalog) {}

  /** Nothing if the term is not a tag, or one combination of a tag with dimensions. */
  find(term: Term): Input | undefined {
    const { name, subscripts = [] } = readSubscripts(term) ?? {};
    if (name === undefined) return undefined;
    const tag = this.catalog.findTag(name);
    if (!tag) throw new CorralError("formula.unknownTag", { word: name });
    if (subscripts.length > tag.dimensions.length) return undefined;
    const dimensions = subscripts.flatMap((each) => ("text" in each ? each.text : []));
    if (dimensions.length < tag.dimensions.length) {
      const example = writeInput(tag.key, tag.dimensions);
      throw new CorralError("formula.needsDimensions", { word: name, example });
    }
    return this.add(tag, dimensions);
  }

  private add(tag: CatalogTag, dimensions: readonly string[]): Input {
    const combination = combinationOf(dimensions.map((value) => foldValue(value).toWellFormed()));
    const known = this.all.find((own) => own.tag === tag && own.combination === combination);
    if (known) return known;
    if (this.all.length === FORMULA_LIMITS.inputs) {
      throw new CorralError("formula.tooManyInputs", { limit: FORMULA_LIMITS.inputs });
    }
    const input = { tag, dimensions, combination, position: this.all.length + 1 };
    this.all.push(input);
    return input;
  }
}
