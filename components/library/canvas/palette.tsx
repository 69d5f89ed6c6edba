import { Anchor, SegmentedControl, Text, TextInput } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import Link from "next/link";
import { useLocale, useTranslations } from "next-intl";
import { type KeyboardEvent, memo, type ReactNode, useState } from "react";
import {
  isOperator,
  type NodeContent,
  OPERATOR_TYPES,
  RESULT_ID,
} from "@/server/shared/graph/drawing";
import type { Tag } from "@/server/shared/tags";
import { foldName } from "@/server/shared/text";
import { useEventNames } from "../../fields/events/use-event-names";
import { useLibrary } from "../../fields/library";
import { ErrorState, LoadingState } from "../../ui/states";
import { IfCan, useCan } from "../../ui/visitor";
import classes from "./editor.module.css";
import { startDrag } from "./flow/use-drop";
import { findNode, operatorContent } from "./graph/edits";
import { type Joiner, place } from "./graph/place";
import { NodeIcon } from "./parts/node-icon";
import { useActions } from "./state/editor-state";

interface Item {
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

interface Section {
  title: string;
  items: Item[];
  tiles?: boolean;
}

/** An exact name, then names that start with the search, then the rest. */
function closestFirst(sections: Section[], wanted: string): Section[] {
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

function useSections(audienceId: string | undefined): Section[] {
  const t = useTranslations("canvas");
  const tRules = useTranslations("rules");
  const locale = useLocale();
  const { tags: all, audiences } = useLibrary();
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

/** Arrow keys walk the list, which is a single stop for Tab. Enter in the search box takes the first match. */
function walk(event: KeyboardEvent<HTMLElement>): void {
  const stops = [
    ...event.currentTarget.querySelectorAll<HTMLElement>("input[type=search], [draggable]"),
  ];
  const at = stops.indexOf(event.target as HTMLElement);
  if (at < 0 || event.nativeEvent.isComposing) {
    return;
  }
  if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    event.preventDefault();
    stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  } else if (event.key === "Enter" && at === 0 && (event.target as HTMLInputElement).value) {
    event.preventDefault();
    stops[1]?.click();
  }
}

interface PaletteProps {
  audienceId: string | undefined;
  /** The one selected node, if there is just one. */
  selectedId: string | undefined;
  error: unknown;
  onRetry(): void;
}

export const Palette = memo(function Palette({
  audienceId,
  selectedId,
  error,
  onRetry,
}: PaletteProps): ReactNode {
  const t = useTranslations("canvas");
  const { edit } = useActions();
  const { loaded, tags } = useLibrary();
  const [search, setSearch] = useState("");
  const [joiner, setJoiner] = useState<Joiner>("and");

  const wanted = foldName(search);
  const matches = (...texts: string[]): boolean =>
    texts.some((text) => foldName(text).includes(wanted));
  const everything = useSections(audienceId);
  const narrowed = (keep: (item: Item, title: string) => boolean): Section[] =>
    everything
      .map((section) => ({
        ...section,
        items: section.items.filter((item) => keep(item, section.title)),
      }))
      .filter(({ items }) => items.length > 0);
  // Descriptions and categories are searched only when no name matches.
  const byName = narrowed(({ label, key }) => matches(label, key));
  const found = byName.length > 0 ? byName : narrowed(({ hint }, title) => matches(hint, title));
  const sections = wanted ? closestFirst(found, wanted) : found;

  function add(content: NodeContent): void {
    setSearch("");
    edit((drawing) => {
      const selected = selectedId === undefined ? undefined : findNode(drawing, selectedId);
      const id =
        selected && (isOperator(selected.content) || isOperator(content)) ? selected.id : RESULT_ID;
      return place(drawing, content, { kind: "node", id, joiner });
    });
  }

  return (
    <section
      className={classes.palette}
      aria-label={t("palette.title")}
      data-palette
      onKeyDown={walk}
    >
      <TextInput
        type="search"
        size="xs"
        m={10}
        leftSection={<IconSearch size={14} />}
        placeholder={t("palette.searchShort")}
        aria-label={t("palette.search")}
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <div className={classes.paletteList}>
        {sections.map(({ title, items, tiles }, sectionIndex) => (
          <div key={`${title}:${items[0]?.key}`}>
            <h2 className={classes.paletteHeading}>{title}</h2>
            <div className={tiles ? classes.tiles : undefined}>
              {items.map(({ key, label, hint, content }, index) => (
                <button
                  key={key}
                  type="button"
                  draggable
                  className={classes.item}
                  tabIndex={sectionIndex + index === 0 ? 0 : -1}
                  title={hint ? `${label}\n${hint}` : label}
                  onDragStart={(event) => startDrag(event, content)}
                  onClick={() => add(content)}
                >
                  <NodeIcon content={content} />
                  <span>{label}</span>
                </button>
              ))}
            </div>
          </div>
        ))}
        {error ? (
          <ErrorState error={error} onRetry={onRetry} />
        ) : (
          !loaded && <LoadingState rows={8} height={24} />
        )}
        {loaded && sections.length === 0 && (
          <Text size="xs" c="dimmed" p="xs">
            {t("palette.noMatch")}
          </Text>
        )}
        {loaded && tags.length === 0 && (
          <Text size="xs" c="dimmed" p="xs">
            {t("palette.noTags")}{" "}
            <IfCan scope="imports:write">
              <Anchor component={Link} href="/import" inherit underline="always">
                {t("palette.import")}
              </Anchor>
            </IfCan>
          </Text>
        )}
      </div>
      <div className={classes.paletteFooter}>
        <Text size="xs" c="dimmed" mb={4} id="palette-joiner">
          {t("palette.clickAdds")}
        </Text>
        <SegmentedControl
          fullWidth
          size="xs"
          aria-labelledby="palette-joiner"
          value={joiner}
          onChange={setJoiner}
          data={(["and", "or", "except"] as const).map((value) => ({
            value,
            label: t(`joiners.${value}`),
          }))}
        />
      </div>
    </section>
  );
});
