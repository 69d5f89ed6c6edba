import { SegmentedControl } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type KeyboardEvent, memo, type ReactNode, useState } from "react";
import { SearchInput } from "@/components/ui/search-input";
import { Hint } from "@/components/ui/text";
import { isOperator, type NodeContent, RESULT_ID } from "@/server/shared/graph/drawing";
import { foldName } from "@/server/shared/text";
import { useLibrary } from "../../fields/library";
import { ErrorState, LoadingState } from "../../ui/states";
import { TextLink } from "../../ui/text";
import { IfCan } from "../../ui/visitor";
import classes from "./editor.module.css";
import { startDrag } from "./flow/use-drop";
import { findNode } from "./graph/edits";
import { type Joiner, place } from "./graph/place";
import { NodeIcon } from "./parts/node-icon";
import { useActions } from "./state/editor-state";
import { closestFirst, type Item, type Section, useSections } from "./use-palette-sections";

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
      <SearchInput
        size="xs"
        m={10}
        placeholder={t("palette.searchShort")}
        label={t("palette.search")}
        value={search}
        onChange={setSearch}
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
        {loaded && sections.length === 0 && <Hint p="xs">{t("palette.noMatch")}</Hint>}
        {loaded && tags.length === 0 && (
          <Hint p="xs">
            {t("palette.noTags")}{" "}
            <IfCan scope="imports:write">
              <TextLink href="/import">{t("palette.import")}</TextLink>
            </IfCan>
          </Hint>
        )}
      </div>
      <div className={classes.paletteFooter}>
        <Hint mb={4} id="palette-joiner">
          {t("palette.clickAdds")}
        </Hint>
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
