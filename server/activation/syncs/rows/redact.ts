// Reasons are kept in the log, which names nobody, and a platform often quotes what it was sent.

import { escapeRegExp, once } from "es-toolkit";
import type { Row } from "../../platforms/kit/define";

const LONGEST_QUOTE = 2000;
const HIDDEN = "…";

/** An e-mail address, a long number, a hash or a device's ID, in whatever form the platform has put it. */
const LIKE_AN_ID =
  /(?<![\w.+%-])[\w.+%-]+(?:@|%40)[\w.-]*\w|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{32,}|\d{9,}/gi;
/** Only ASCII letters join a word, since Chinese has no spaces around an ID. */
const WORD = /\w(?:[\w.-]*\w)?/g;

function hideValues(text: string, { ids, tags }: Row): string {
  const values = [...Object.values(ids), ...Object.values(tags)].flat();
  const folded = text.toLowerCase();
  const quoted = values
    .flatMap((value) => [value, encodeURIComponent(value), JSON.stringify(value).slice(1, -1)])
    .filter((form) => form !== "" && folded.includes(form.toLowerCase()))
    .sort((left, right) => right.length - left.length);
  if (quoted.length === 0) return text;
  const any = quoted.map(escapeRegExp).join("|");
  return text.replace(new RegExp(`(?<![a-z\\d])(?:${any})(?![a-z\\d])`, "gi"), HIDDEN);
}

/** A reason about one `row` loses all of that row's values, and any other loses those of the whole batch. */
export function redactorOf(batch: readonly Row[]): (reason: string, row?: Row) => string {
  const listIds = once(
    () =>
      new Set(batch.flatMap(({ ids }) => Object.values(ids).flat()).map((id) => id.toLowerCase())),
  );
  return (reason, row) =>
    (row ? [row] : batch)
      .reduce(hideValues, reason.slice(0, LONGEST_QUOTE))
      .replace(LIKE_AN_ID, HIDDEN)
      .replace(WORD, (word) => (listIds().has(word.toLowerCase()) ? HIDDEN : word));
}
