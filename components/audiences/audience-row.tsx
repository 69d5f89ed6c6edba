import { ActionIcon, Anchor, Badge, Group, Skeleton, Table, Text, Tooltip } from "@mantine/core";
import { IconChartBar, IconPackage, IconTrash } from "@tabler/icons-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { AudienceSummary, CurrentCount } from "@/server/shared/audiences";
import { useFormat } from "../ui/use-format";
import { useNotice } from "../ui/use-notice";

interface AudienceRowProps {
  audience: AudienceSummary;
  current: CurrentCount | undefined;
  everyone: number | undefined;
  onDelete(): void;
}

export function AudienceRow({
  audience,
  current,
  everyone,
  onDelete,
}: AudienceRowProps): ReactNode {
  const t = useTranslations("audiences");
  const format = useFormat();
  const { text } = useNotice();
  const { id, name, description, version, usedBy, updatedAt, savedBy } = audience;
  const dependants = usedBy.map((dependant) => dependant.name).join(", ");
  return (
    <Table.Tr>
      <Table.Td>
        <Anchor
          component={Link}
          href={`/audiences/${id}`}
          size="sm"
          fw={600}
          c="inherit"
          display="block"
          truncate
          title={name}
        >
          {name}
        </Anchor>
        <Text size="xs" c={current?.problem ? "red" : "dimmed"} lineClamp={2}>
          {current?.problem ? text(current.problem) : description}
        </Text>
      </Table.Td>
      <Table.Td ta="right">
        {current === undefined && <Skeleton height={16} width={72} ml="auto" />}
        {current?.problem && <Badge color="red">{t("broken")}</Badge>}
        {typeof current?.count === "number" && (
          <>
            <Text size="sm" fw={600}>
              {format.count(current.count)}
            </Text>
            <Text size="xs" c="dimmed">
              {everyone !== undefined &&
                t("share", { share: format.share(current.count, everyone) })}
            </Text>
          </>
        )}
      </Table.Td>
      <Table.Td pl={40}>
        <Text size="xs" c="dimmed" lineClamp={2} title={dependants}>
          {dependants || "–"}
        </Text>
      </Table.Td>
      <Table.Td>
        <Text size="sm" title={format.dateTime(updatedAt)}>
          {format.relative(updatedAt)}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {t("savedBy", { version, author: savedBy })}
        </Text>
      </Table.Td>
      <Table.Td>
        <Group gap={4} justify="flex-end" wrap="nowrap">
          <Tooltip label={t("report")}>
            <ActionIcon
              component={Link}
              href={`/reports?audience=${id}`}
              variant="subtle"
              color="gray"
              aria-label={t("report")}
            >
              <IconChartBar size={17} stroke={1.7} />
            </ActionIcon>
          </Tooltip>
          <Tooltip label={t("package")}>
            <ActionIcon
              component={Link}
              href={`/packages?audience=${id}`}
              variant="subtle"
              color="gray"
              aria-label={t("package")}
            >
              <IconPackage size={17} stroke={1.7} />
            </ActionIcon>
          </Tooltip>
          <Tooltip label={t("delete")}>
            <ActionIcon variant="subtle" color="gray" aria-label={t("delete")} onClick={onDelete}>
              <IconTrash size={17} stroke={1.7} />
            </ActionIcon>
          </Tooltip>
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}
