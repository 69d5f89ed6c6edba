"use client";

import {
  Box,
  Button,
  Card,
  Group,
  Menu,
  NavLink,
  SegmentedControl,
  Stack,
  Text,
} from "@mantine/core";
import { IconPlus, IconSearch, IconTags } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { type TagList, type TagState, tagStateSchema } from "@/server/shared/tags";
import { LibraryContext, useLibraryQueries } from "../../fields/library";
import { filterTags, listCategories } from "../../fields/tags/categories";
import { BehaviourDialog } from "../../ingest/behaviours/behaviour-dialog";
import { FormulaDialog } from "../../ingest/formulas/formula-dialog";
import { RfmDialog } from "../../ingest/rfm/rfm-dialog";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { SearchInput } from "../../ui/search-input";
import { EmptyState, QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { IfCan } from "../../ui/visitor";
import { BulkDialog } from "./bulk-dialog";
import { DerivedDialog } from "./derived/derived-dialog";
import { IdentifierTypesDialog } from "./identifier-types";
import { TagDrawer } from "./tag-drawer";
import { TagTable } from "./tag-table";

function TagBrowser({ tags, everyone }: TagList): ReactNode {
  const t = useTranslations("tags");
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<string>();
  const [openKey, setOpenKey] = useSearchParameter("tag");
  const [state, setState] = useState<TagState | "any">("any");
  const [tickedKeys, setTicked] = useState<string[]>([]);
  const [isEditing, setEditing] = useState(false);
  const categories = listCategories(tags);
  // Editing its last tag can make the chosen category vanish.
  const category = categories.find(({ path }) => path === chosen)?.path;
  const shown = filterTags(tags, category, search).filter(
    (tag) => state === "any" || tag.state === state,
  );
  // A tag that a filter hides is not changed along with those in view.
  const ticked = shown.map(({ key }) => key).filter((key) => tickedKeys.includes(key));
  const open = tags.find(({ key }) => key === openKey);
  const all = { path: undefined, name: t("all"), depth: 0, tags: tags.length };

  return (
    <Group align="flex-start" wrap="nowrap" gap="lg">
      <Box w={200} flex="none">
        <SearchInput label={t("search")} mb="sm" value={search} onChange={setSearch} />
        <nav aria-label={t("categories")}>
          {[all, ...categories].map(({ path, name, depth, tags: count }) => (
            <NavLink
              key={path ?? "/"}
              component="button"
              noWrap
              py={5}
              pl={12 + depth * 16}
              bdrs="md"
              label={name || t("uncategorised")}
              rightSection={<Text size="xs">{count}</Text>}
              active={path === category}
              aria-pressed={path === category}
              onClick={() => setChosen(path)}
            />
          ))}
        </nav>
      </Box>
      <Stack flex={1} miw={0} gap="sm">
        <Group justify="space-between" h={36}>
          <SegmentedControl<TagState | "any">
            size="xs"
            aria-label={t("state")}
            data={(["any", ...tagStateSchema.options] as const).map((value) => ({
              value,
              label: t(`states.${value}`),
            }))}
            value={state}
            onChange={setState}
          />
          {ticked.length > 0 && (
            <Button size="xs" onClick={() => setEditing(true)}>
              {t("bulk.title", { count: ticked.length })}
            </Button>
          )}
        </Group>
        <Card p={0}>
          {shown.length > 0 ? (
            <TagTable
              tags={shown}
              everyone={everyone}
              ticked={ticked}
              onTick={setTicked}
              onOpen={setOpenKey}
            />
          ) : (
            <EmptyState icon={<IconSearch />} title={t("noMatch")} />
          )}
        </Card>
      </Stack>
      {isEditing && (
        <BulkDialog
          keys={ticked}
          onDone={() => {
            setEditing(false);
            setTicked([]);
          }}
          onClose={() => setEditing(false)}
        />
      )}
      {open && (
        <TagDrawer key={open.key} tag={open} everyone={everyone} onClose={() => setOpenKey(null)} />
      )}
    </Group>
  );
}

const KINDS_OF_NEW = ["derived", "behaviour", "formula", "rfm"] as const;

function Actions(): ReactNode {
  const t = useTranslations("tags");
  const [dialog, setDialog] = useState<"identifiers" | (typeof KINDS_OF_NEW)[number]>();
  const [, setOpenKey] = useSearchParameter("tag");
  const close = (): void => setDialog(undefined);

  function showSaved(key: string): void {
    close();
    setOpenKey(key);
  }

  return (
    <IfCan scope="tags:write">
      <Button variant="default" onClick={() => setDialog("identifiers")}>
        {t("identifiers.title")}
      </Button>
      <Menu position="bottom-end">
        <Menu.Target>
          <Button leftSection={<IconPlus size={16} />}>{t("new")}</Button>
        </Menu.Target>
        <Menu.Dropdown>
          {KINDS_OF_NEW.map((kind) => (
            <Menu.Item key={kind} onClick={() => setDialog(kind)}>
              {t(`kindsOfNew.${kind}.title`)}
              <Hint>{t(`kindsOfNew.${kind}.note`)}</Hint>
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
      {dialog === "identifiers" && <IdentifierTypesDialog onClose={close} />}
      {dialog === "derived" && <DerivedDialog onSaved={showSaved} onClose={close} />}
      {dialog === "behaviour" && <BehaviourDialog onSaved={showSaved} onClose={close} />}
      {dialog === "formula" && <FormulaDialog onSaved={showSaved} onClose={close} />}
      {dialog === "rfm" && <RfmDialog onClose={close} />}
    </IfCan>
  );
}

export function TagsPage(): ReactNode {
  const t = useTranslations("tags");
  const query = useQuery(useTRPC().tags.list.queryOptions());
  const { library } = useLibraryQueries();
  return (
    <LibraryContext value={library}>
      <Page title={t("title")} description={t("description")} actions={<Actions />}>
        <QueryState query={query}>
          {(list) =>
            list.tags.length > 0 ? (
              <TagBrowser {...list} />
            ) : (
              <Card>
                <EmptyState icon={<IconTags />} title={t("empty")} description={t("emptyHint")}>
                  <IfCan scope="imports:write">
                    <Button component={Link} href="/import">
                      {t("import")}
                    </Button>
                  </IfCan>
                </EmptyState>
              </Card>
            )
          }
        </QueryState>
      </Page>
    </LibraryContext>
  );
}
