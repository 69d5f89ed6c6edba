import { Anchor, Checkbox, Group, Progress, Table, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { ListedTag } from "@/server/shared/tags";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { IfCan } from "../../ui/visitor";
import { TagBadges } from "./badges";

interface TagTableProps {
  tags: ListedTag[];
  everyone: number;
  /** The keys of the ticked tags, all of which are among `tags`. */
  ticked: string[];
  onTick(keys: string[]): void;
  onOpen(key: string): void;
}

function Coverage({ tag, everyone }: { tag: ListedTag; everyone: number }): ReactNode {
  const format = useFormat();
  const { text } = useNotice();
  if (tag.problem) {
    return (
      <Text size="xs" lineClamp={2} title={text(tag.problem)}>
        {text(tag.problem)}
      </Text>
    );
  }
  return (
    <>
      <Group justify="space-between" mb={3} gap={4}>
        <Text size="xs">{format.count(tag.users)}</Text>
        <Hint>{format.share(tag.users, everyone)}</Hint>
      </Group>
      <Progress size={4} value={(100 * tag.users) / (everyone || 1)} aria-hidden />
    </>
  );
}

export function TagTable({ tags, everyone, ticked, onTick, onOpen }: TagTableProps): ReactNode {
  const t = useTranslations("tags");
  const tTagFields = useTranslations("tagFields");
  const format = useFormat();
  const areAllTicked = ticked.length === tags.length;
  return (
    <Table layout="fixed" highlightOnHover verticalSpacing={8} horizontalSpacing="sm">
      <Table.Thead>
        <Table.Tr>
          <IfCan scope="tags:write">
            <Table.Th w={32}>
              <Checkbox
                size="xs"
                aria-label={t("bulk.all")}
                checked={areAllTicked}
                indeterminate={ticked.length > 0 && !areAllTicked}
                onChange={() => onTick(areAllTicked ? [] : tags.map(({ key }) => key))}
              />
            </Table.Th>
          </IfCan>
          <Table.Th>{t("tag")}</Table.Th>
          <Table.Th w={130}>{t("kind")}</Table.Th>
          <Table.Th w={150}>{t("coverage")}</Table.Th>
          <Table.Th w={80} ta="right">
            {t("usage.title")}
          </Table.Th>
          <Table.Th w={150} ta="right">
            {t("loaded")}
          </Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {tags.map((tag) => (
          <Table.Tr key={tag.key} onClick={() => onOpen(tag.key)} style={{ cursor: "pointer" }}>
            <IfCan scope="tags:write">
              <Table.Td onClick={(event) => event.stopPropagation()}>
                <Checkbox
                  size="xs"
                  aria-label={t("bulk.one", { name: tag.name })}
                  checked={ticked.includes(tag.key)}
                  onChange={({ currentTarget }) =>
                    onTick(
                      currentTarget.checked
                        ? [...ticked, tag.key]
                        : ticked.filter((key) => key !== tag.key),
                    )
                  }
                />
              </Table.Td>
            </IfCan>
            <Table.Td>
              <Group gap={6} wrap="nowrap" style={{ overflow: "hidden" }}>
                <Anchor component="button" size="sm" fw={500} miw={24} ta="left" truncate>
                  {tag.name}
                </Anchor>
                <TagBadges tag={tag} />
              </Group>
              <Hint truncate>
                {[tag.key === tag.name ? "" : tag.key, tag.owner?.name, tag.description]
                  .filter(Boolean)
                  .join(" · ")}
              </Hint>
            </Table.Td>
            <Table.Td>
              {tTagFields(`kinds.${tag.multiple ? "multiple" : tag.kind}`)}
              <Hint>{t("valueCount", { count: tag.valueCount })}</Hint>
            </Table.Td>
            <Table.Td>
              <Coverage tag={tag} everyone={everyone} />
            </Table.Td>
            <Table.Td ta="right">
              {tag.dependants > 0 ? format.count(tag.dependants) : "–"}
            </Table.Td>
            <Table.Td ta="right" c="dimmed" title={format.dateTime(tag.loadedAt)}>
              {tag.derived ? t("derived.current") : format.relative(tag.loadedAt)}
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}
