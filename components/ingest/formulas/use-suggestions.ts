import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { writeInput, writeText } from "@/server/shared/formulas";
import { foldName } from "@/server/shared/text";
import { useLibrary } from "../../fields/library";
import { useTRPC } from "../../ui/trpc";
import type { Completion } from "./places";

const MOST_SUGGESTED = 8;
const FUNCTIONS = [
  "if",
  "multiIf",
  "ifNull",
  "dateDiff",
  "age",
  "today",
  "addDays",
  "round",
  "abs",
  "greatest",
  "least",
  "has",
  "length",
] as const;

export interface Suggestion {
  readonly label: string;
  readonly note: string;
  /** What takes the place of what was typed. */
  readonly text: string;
  /** Where in that the caret goes. By default, to its end. */
  readonly caret?: number;
}

/** Tags by key or name, then common functions, or within a tag's brackets the values of its dimension. */
export function useSuggestions(
  completion: Completion | undefined,
  ownKey: string | undefined,
): Suggestion[] {
  const t = useTranslations();
  const { tags, findTag } = useLibrary();
  const { typed = "", subscript } = completion ?? {};
  const key = subscript?.key ?? "";
  const dimension = subscript && findTag(key)?.dimensions[subscript.position];
  const { data } = useQuery(
    useTRPC().tags.dimensionValues.queryOptions(
      { key, dimension: dimension ?? "", search: typed.slice(0, 200) },
      { enabled: dimension !== undefined },
    ),
  );
  if (!completion) return [];
  if (subscript) {
    const values = data?.values.filter((value) => value !== typed) ?? [];
    return values
      .slice(0, MOST_SUGGESTED)
      .map((value) => ({ label: value, note: dimension ?? "", text: writeText(value) }));
  }

  const wanted = foldName(typed);
  const begins = (name: string): boolean => foldName(name).startsWith(wanted);
  const named = tags
    .filter((tag) => tag.state === "active" && tag.key !== ownKey)
    .filter((tag) => foldName(`${tag.key} ${tag.name}`).includes(wanted))
    .toSorted(
      (left, right) =>
        Number(begins(right.key)) - Number(begins(left.key)) || left.key.length - right.key.length,
    )
    .map((tag): Suggestion => {
      const kind = t(`tagFields.kinds.${tag.multiple ? "multiple" : tag.kind}`);
      const text = writeInput(
        tag.key,
        tag.dimensions.map(() => ""),
      );
      const caret = tag.dimensions.length > 0 ? writeInput(tag.key).length + 2 : undefined;
      return {
        label: tag.key,
        note: tag.name === tag.key ? kind : `${tag.name} · ${kind}`,
        text,
        caret,
      };
    });
  const functions = FUNCTIONS.filter((name) => wanted !== "" && begins(name)).map((name) => ({
    label: `${name}()`,
    note: t(`formulas.functions.${name}`),
    text: `${name}()`,
    caret: name === "today" ? undefined : name.length + 1,
  }));
  const all = [...named.slice(0, MOST_SUGGESTED - functions.length), ...functions];
  return all.length === 1 && all[0]?.text === typed ? [] : all;
}
