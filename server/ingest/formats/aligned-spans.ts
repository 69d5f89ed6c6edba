// Where the columns of space-aligned text stand.

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** Places that no blank runs through from top to bottom. */
interface Stretch extends Span {
  readonly heading?: Span | undefined;
  readonly cells?: Span | undefined;
}

function around(first: Span | undefined, second: Span | undefined): Span | undefined {
  if (!first || !second) return first ?? second;
  return { start: Math.min(first.start, second.start), end: Math.max(first.end, second.end) };
}

function joined(
  stretches: readonly Stretch[],
  isOne: (left: Stretch, right: Stretch, index: number) => boolean,
): Stretch[] {
  const result: Stretch[] = [];
  for (const [index, right] of stretches.entries()) {
    const left = result.at(-1);
    if (!left || !isOne(left, right, index)) result.push(right);
    else {
      result[result.length - 1] = {
        start: left.start,
        end: Math.max(left.end, right.end),
        heading: around(left.heading, right.heading),
        cells: around(left.cells, right.cells),
      };
    }
  }
  return result;
}

function isWhole({ heading, cells }: Stretch): boolean {
  return heading !== undefined && cells !== undefined;
}

function touches(left: Span | undefined, right: Span | undefined): boolean {
  return left !== undefined && right?.start === left.end + 1;
}

/** A column that is aligned to one side is ragged at the other, and only there can it have further words. */
function isRagged(stretch: Stretch | undefined, side: keyof Span): boolean {
  return (
    stretch !== undefined && isWhole(stretch) && stretch.heading?.[side] !== stretch.cells?.[side]
  );
}

/** Nothing, if the lines have no columns, or if a word could belong to either of two. */
export function findSpans(lines: readonly (readonly Span[])[], hasHeader: boolean): Span[] {
  const words = lines
    .flatMap((line, index) =>
      line.map(
        (word): Stretch => ({ ...word, [hasHeader && index === 0 ? "heading" : "cells"]: word }),
      ),
    )
    .sort((a, b) => a.start - b.start);
  const stretches = joined(
    joined(words, (left, right) => right.start <= left.end),
    (left, right) => touches(left, right) && !isWhole(left) && !isWhole(right),
  );

  // A stretch that lacks a heading or cells, such as the day of a timestamp, is part of its neighbour.
  const opensLeft = stretches.some((stretch) => isRagged(stretch, "start"));
  const opensRight = stretches.some((stretch) => isRagged(stretch, "end"));
  const sides = stretches.map((stretch, index) => {
    const left = stretches[index - 1];
    const right = stretches[index + 1];
    if (isWhole(stretch)) return "own";
    if (!touches(stretch, right)) return touches(left, stretch) ? "left" : "own";
    if (!touches(left, stretch)) return "right";
    if (isRagged(left, "end") !== isRagged(right, "start"))
      return isRagged(left, "end") ? "left" : "right";
    return opensLeft === opensRight ? "either" : opensLeft ? "right" : "left";
  });
  const spans = joined(
    stretches,
    (_left, _right, index) => sides[index] === "left" || sides[index - 1] === "right",
  );

  // Only a data frame's index, which comes first, has no heading.
  const isTable =
    !sides.includes("either") &&
    spans.filter(({ cells }) => cells).length > 1 &&
    (!hasHeader || spans.slice(1).every(({ heading }) => heading));
  return isTable ? spans.map(({ start, end }) => ({ start, end })) : [];
}
