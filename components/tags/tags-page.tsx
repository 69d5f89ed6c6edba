"use client";

import {
  Anchor,
  Box,
  Button,
  Card,
  Group,
  NavLink,
  Progress,
  Table,
  Text,
  TextInput,
} from "@mantine/core";
import { IconSearch, IconTags } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Tag } from "@/server/shared/tags";
import { Page } from "../ui/page";
import { EmptyState, QueryState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { useSearchParameter } from "../ui/use-search-parameter";
import { IfCan } from "../ui/visitor";
import { filterTags, listCategories } from "./categories";
import { TagDrawer } from "./tag-drawer";

interface TagTableProps {
  tags: Tag[];
  everyone: number;
  onOpen(key: string): void;
}

function TagTable({ tags, everyone, onOpen }: TagTableProps): ReactNode {
  const t = useTranslations("tags");
  const format = useFormat();
  return (
    <Table layout="fixed" highlightOnHover verticalSpacing={8} horizontalSpacing="md">
      <Table.Thead>
        <Table.Tr>
          <Table.Th>{t("tag")}</Table.Th>
          <Table.Th w={140}>{t("kind")}</Table.Th>
          <Table.Th w={210}>{t("coverage")}</Table.Th>
          <Table.Th w={110} ta="right">
            {t("values")}
          </Table.Th>
          <Table.Th w={150} ta="right">
            {t("loaded")}
          </Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {tags.map((tag) => (
          <Table.Tr key={tag.key} onClick={() => onOpen(tag.key)} style={{ cursor: "pointer" }}>
            <Table.Td>
              <Anchor component="button" size="sm" fw={500} maw="100%" display="block" truncate>
                {tag.name}
              </Anchor>
              <Text size="xs" c="dimmed" truncate>
                {[tag.key === tag.name ? "" : tag.key, tag.description].filter(Boolean).join(" · ")}
              </Text>
            </Table.Td>
            <Table.Td>{t(`kinds.${tag.multiple ? "multiple" : tag.kind}`)}</Table.Td>
            <Table.Td>
              <Group justify="space-between" mb={3}>
                <Text size="xs">{format.count(tag.users)}</Text>
                <Text size="xs" c="dimmed">
                  {format.share(tag.users, everyone)}
                </Text>
              </Group>
              <Progress size={4} value={(100 * tag.users) / (everyone || 1)} aria-hidden />
            </Table.Td>
            <Table.Td ta="right">{format.count(tag.valueCount)}</Table.Td>
            <Table.Td ta="right" c="dimmed" title={format.dateTime(tag.loadedAt)}>
              {format.relative(tag.loadedAt)}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function Catalogue({ tags, everyone }: { tags: Tag[]; everyone: number }): ReactNode {
  const t = useTranslations("tags");
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<string>();
  const [openKey, setOpenKey] = useSearchParameter("tag");
  const categories = listCategories(tags);
  // Editing its last tag can make the chosen category vanish.
  const category = categories.find(({ path }) => path === chosen)?.path;
  const shown = filterTags(tags, category, search);
  const open = tags.find(({ key }) => key === openKey);
  const all = { path: undefined, name: t("all"), depth: 0, tags: tags.length };

  return (
    <Group align="flex-start" wrap="nowrap" gap="lg">
      <Box w={232} flex="none">
        <TextInput
          type="search"
          mb="sm"
          aria-label={t("search")}
          placeholder={t("search")}
          leftSection={<IconSearch size={16} />}
          value={search}
          onChange={({ currentTarget }) => setSearch(currentTarget.value)}
        />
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
      <Card p={0} flex={1}>
        {shown.length > 0 ? (
          <TagTable tags={shown} everyone={everyone} onOpen={setOpenKey} />
        ) : (
          <EmptyState icon={<IconSearch />} title={t("noMatch")} />
        )}
      </Card>
      {open && (
        <TagDrawer
          key={open.key}
          tag={open}
          everyone={everyone}
          categories={categories.flatMap(({ path }) => path || [])}
          onClose={() => setOpenKey(null)}
        />
      )}
    </Group>
  );
}

export function TagsPage(): ReactNode {
  const t = useTranslations("tags");
  const query = useQuery(useTRPC().tags.list.queryOptions());
  return (
    <Page title={t("title")} description={t("description")}>
      <QueryState query={query}>
        {(catalogue) =>
          catalogue.tags.length > 0 ? (
            <Catalogue {...catalogue} />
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
  );
}
