// A tag with dimensions stores each value behind its combination, as one text.

/** Never part of a dimension's value: control characters are replaced on the way in. */
export const DIMENSION_SEPARATOR = "\u001f";

export const MOST_DIMENSIONS = 3;

/** `values` are in the order of the tag's dimensions. */
export function combinationOf(values: readonly string[]): string {
  return values.map((value) => value.replace(/\p{Cc}/gu, " ") + DIMENSION_SEPARATOR).join("");
}

export function splitCombination(
  dimensions: readonly string[],
  text: string,
): { dimensions: Record<string, string>; value: string } {
  const parts = text.split(DIMENSION_SEPARATOR);
  return {
    dimensions: Object.fromEntries(dimensions.map((name, index) => [name, parts[index] ?? ""])),
    value: parts.slice(dimensions.length).join(DIMENSION_SEPARATOR),
  };
}
