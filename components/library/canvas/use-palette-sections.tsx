import { useLocale, useTranslations } from "next-intl";
import { type NodeContent, OPERATOR_TYPES } from "@/server/shared/graph/drawing";
import type { Tag } from "@/server/shared/tags";
import { foldName } from "@/server/shared/text";
import { useEventNames } from "../../fields/events/use-event-names";
import { useLibrary } from "../../fields/library";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import { useCan } from "../../ui/visitor";
import { operatorContent } from "./graph/edits";

export interface Item {
  key: string;
  label: string;
  hint: string;
  content: NodeContent;
}

function startingCondition({ key, kind }: Tag): NodeContent {
  return kind === "number" || kind === "date"
    ? { type: "range", tag: key }
    : { type: "tag", tag: key, in: [] };
}

export interface Section {
  title: string;
  items: Item[];
  tiles?: boolean;
}

/** An exact name, then names that start with the search, then the rest. */
export function closestFirst(sections: Section[], wanted: string): Section[] {
  function closeness(item: Item | undefined): number {
    const names = item ? [item.label, item.key].map(foldName) : [];
    return Number(names.includes(wanted)) + Number(names.some((name) => name.startsWith(wanted)));
  }
  return sections
    .map((section) => ({
      ...section,
      items: section.items.toSorted((a, b) => closeness(b) - closeness(a)),
    }))
    .sort((a, b) => closeness(b.items[0]) - closeness(a.items[0]));
}

export function useSections(audienceId: string | undefined): Section[] {
  const t = useTranslations("canvas");
  const tRules = useTranslations("rules");
  const locale = useLocale();
  const { tags: all, audiences } = useLibrary();
  const types = useIdentifierTypes().data?.types ?? [];
  const mayTryDrafts = useCan()("tags:write");
  const tags = all.filter(({ state }) => state === "active" || (state === "draft" && mayTryDrafts));
  const categories = [...new Set(tags.map(({ category }) => category))].sort(
    (a, b) => Number(a === "") - Number(b === "") || a.localeCompare(b, locale),
  );
  const operators = OPERATOR_TYPES.map((type) => ({
    key: type,
    label: tRules(`operators.${type}.name`),
    hint: tRules(`operators.${type}.meaning`),
    content: operatorContent(type),
  }));
  const everyone: Item = {
    key: "all",
    label: tRules("everyone"),
    hint: t("everyoneMeaning"),
    content: { type: "all" },
  };
  const events = useEventNames().names.map(
    (event): Item => ({
      key: `event:${event}`,
      label: event,
      hint: "",
      content: { type: "event", event },
    }),
  );
  const sequence: Item = {
    key: "sequence",
    label: t("sequence"),
    hint: t("sequenceMeaning"),
    content: { type: "sequence", steps: [], within: "7d" },
  };
  return [
    { title: t("palette.operators"), tiles: true, items: [...operators, everyone] },
    ...categories.map((category) => ({
      title:
        category.replaceAll("/", " / ") ||
        t(categories.length > 1 ? "palette.otherTags" : "palette.tags"),
      items: tags
        .filter((tag) => tag.category === category)
        .map((tag) => ({
          key: tag.key,
          label: tag.name,
          hint: tag.description,
          content: startingCondition(tag),
        })),
    })),
    {
      title: t("palette.identifiers"),
      items: types
        .filter(({ loaded }) => loaded)
        .map(({ key, name }) => ({
          key: `identifier:${key}`,
          label: name,
          hint: t("identifierMeaning"),
          content: { type: "identifier", idType: key },
        })),
    },
    {
      title: t("palette.events"),
      items: events.length > 0 ? [...events, sequence] : [],
    },
    {
      title: t("palette.audiences"),
      items: audiences
        .filter(({ id, archivedAt }) => id !== audienceId && !archivedAt)
        .map(({ id, name, description }) => ({
          key: name,
          label: name,
          hint: description,
          content: { type: "audience", audience: id },
        })),
    },
  ];
}
