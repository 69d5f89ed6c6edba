import { Anchor, Badge, Group, Skeleton, Table, Text } from "@mantine/core";
import { IconChartBar, IconHistory, IconPackage } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Tool } from "@/components/ui/tool";
import type { AudienceSummary, CurrentCount } from "@/server/shared/audiences";
import { Link } from "../../ui/link";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { IfCan } from "../../ui/visitor";
import { AudienceMenu } from "./audience-menu";
import { AudienceBadges } from "./badges";

interface AudienceRowProps {
  audience: AudienceSummary;
  current: CurrentCount | undefined;
  everyone: number | undefined;
}

export function AudienceRow({ audience, current, everyone }: AudienceRowProps): ReactNode {
  const t = useTranslations("audiences");
  const format = useFormat();
  const { text } = useNotice();
  const { id, name, description, kind, owner, version, usedBy, updatedAt, savedBy } = audience;
  const dependants = [...usedBy, ...audience.usedByTags, ...audience.usedByDeliveries]
    .map((dependant) => dependant.name)
    .join(", ");
  return (
    <Table.Tr>
      <Table.Td>
        <Group gap="2px 6px">
          <Anchor
            component={Link}
            href={
              kind === "list" || audience.groupId ? `/audiences/${id}/details` : `/audiences/${id}`
            }
            size="sm"
            fw={600}
            c="inherit"
            display="block"
            truncate
            title={name}
          >
            {name}
          </Anchor>
          <AudienceBadges audience={audience} />
        </Group>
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
            <Hint>
              {everyone !== undefined &&
                t("share", { share: format.share(current.count, everyone) })}
            </Hint>
          </>
        )}
      </Table.Td>
      <Table.Td pl={32}>
        <Text size="sm" truncate>
          {owner?.name ?? "–"}
        </Text>
      </Table.Td>
      <Table.Td>
        <Hint lineClamp={2} title={dependants}>
          {dependants || "–"}
        </Hint>
      </Table.Td>
      <Table.Td>
        <Text size="sm" title={format.dateTime(updatedAt)}>
          {format.relative(updatedAt)}
        </Text>
        <Hint truncate>{t("savedBy", { version, author: savedBy })}</Hint>
      </Table.Td>
      <Table.Td>
        <Group gap={4} justify="flex-end" wrap="nowrap">
          <Tool href={`/audiences/${id}/details`} label={t("details")} icon={IconHistory} />
          <Tool href={`/reports?audience=${id}`} label={t("report")} icon={IconChartBar} />
          <IfCan scope="packages:write">
            <Tool href={`/packages?audience=${id}&new`} label={t("package")} icon={IconPackage} />
          </IfCan>
          <AudienceMenu audience={audience} />
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}
