import { Button, Checkbox, Table, TextInput } from "@mantine/core";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Section } from "@/components/ui/section";
import type { OriginPreview, TableName } from "@/server/shared/origins";
import { QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import classes from "../../imports/imports.module.css";
import { type Column, isListed, type Keyed, withEntry, withListed, withRenamed } from "./mapping";
import { type MappingProps, TagCells } from "./tag-cells";

const KEYS_AT_FIRST = 30;

/** A warehouse table to search, or the rows of a preview. */
export type KeysFrom = TableName | OriginPreview["rows"];

interface KeysCardProps extends MappingProps {
  keysFrom: KeysFrom;
  entry: Keyed;
  columns: Column[];
}

/** The tags that a Map column or a long table names. */
export function KeysCard({
  keysFrom,
  entry,
  columns,
  mapping,
  onChange,
}: KeysCardProps): ReactNode {
  const t = useTranslations();
  const [showsAll, setShowsAll] = useState(false);
  const { column, prefix } = entry;
  const isPreview = Array.isArray(keysFrom);
  const search = useQuery(
    useTRPC().sources.keys.queryOptions(isPreview ? skipToken : { ...keysFrom, column }, {
      refetchOnWindowFocus: false,
    }),
  );
  const at = columns.findIndex(({ name }) => name === column);
  const keys = isPreview
    ? [...new Set(keysFrom.flatMap((row) => row[at] || []))]
    : (search.data?.keys ?? []);
  const found = isPreview ? { ...search, data: { keys }, isPending: false } : search;
  const valueColumn = entry.type === "long" ? entry.valueColumn : column;
  const typed = columns.find(({ name }) => name === valueColumn)?.kind ?? null;
  const title = t("sources.keys.title", { column });

  function changePrefix(next: string): void {
    const renames = keys.map((key): [string, string] => [prefix + key, next + key]);
    onChange(withRenamed(withEntry(mapping, entry, { prefix: next }), renames));
  }

  const rows = (showsAll ? keys : keys.slice(0, KEYS_AT_FIRST)).map((key) => {
    const tag = prefix + key;
    const isSkipped = isListed(mapping, "skip", tag);
    return (
      <Table.Tr key={key} h={43}>
        <Table.Td>
          <Checkbox
            className={classes.choice}
            size="xs"
            label={tag}
            aria-label={t("sources.keys.load", { name: tag })}
            styles={{ label: { overflowWrap: "anywhere" } }}
            checked={!isSkipped}
            onChange={() => onChange(withListed(mapping, "skip", tag, !isSkipped))}
          />
        </Table.Td>
        {isSkipped ? (
          <Table.Td colSpan={2} />
        ) : (
          <TagCells tag={tag} typed={typed} mapping={mapping} onChange={onChange} />
        )}
      </Table.Tr>
    );
  });

  const prefixField = (
    <TextInput
      w={240}
      label={t("sources.keys.prefix")}
      maxLength={100}
      defaultValue={prefix}
      disabled={found.isPending}
      onBlur={({ currentTarget }) => changePrefix(currentTarget.value.trimStart())}
    />
  );
  return (
    <Section title={title} description={t("sources.keys.hint")} actions={prefixField}>
      <QueryState query={found}>
        {() =>
          keys.length === 0 ? (
            <Hint size="sm">{t("sources.keys.none")}</Hint>
          ) : (
            <Table layout="fixed" verticalSpacing={6}>
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>{t("sources.columns.key")}</Table.Th>
                  <Table.Th w={230}>{t("imports.columns.kind")}</Table.Th>
                  <Table.Th w={110}>{t("imports.columns.case")}</Table.Th>
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>{rows}</Table.Tbody>
            </Table>
          )
        }
      </QueryState>
      {rows.length < keys.length && (
        <Button variant="default" w="fit-content" onClick={() => setShowsAll(true)}>
          {t("sources.keys.more", { count: keys.length - rows.length })}
        </Button>
      )}
    </Section>
  );
}
