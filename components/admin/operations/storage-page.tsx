"use client";

import { Alert, Group, Progress, Stack, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Storage } from "@/server/shared/operations";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { IfCan } from "../../ui/visitor";
import { BackupsCard } from "./backups-card";
import { MemoryCard } from "./memory-card";

const LOW_SHARE = 0.05;

function Disk({ disk, reserve }: { disk: Storage["disks"][number]; reserve: number }): ReactNode {
  const t = useTranslations("operations.storage");
  const format = useFormat();
  const { shard, freeBytes, totalBytes } = disk;
  const name = shard === null ? t("localDisk") : t("shardDisk", { shard });
  const isLow = freeBytes < Math.max(totalBytes * LOW_SHARE, shard === null ? 2 * reserve : 0);
  return (
    <Stack gap={6}>
      <Group justify="space-between">
        <Text size="sm" fw={500}>
          {name}
        </Text>
        <Hint size="sm">
          {t("free", { free: format.bytes(freeBytes), total: format.bytes(totalBytes) })}
        </Hint>
      </Group>
      <Progress
        value={100 * (1 - freeBytes / totalBytes)}
        color={isLow ? "red" : undefined}
        aria-label={name}
      />
      {isLow && (
        <Alert color="yellow" icon={<IconAlertTriangle />} role="status">
          {t("low")}
        </Alert>
      )}
    </Stack>
  );
}

function Parts({ parts }: Pick<Storage, "parts">): ReactNode {
  const t = useTranslations("operations.storage");
  const format = useFormat();
  const total = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  return (
    <Rows
      rows={parts.filter(({ bytes }) => bytes > 0).sort((a, b) => b.bytes - a.bytes)}
      keyOf={({ part }) => part}
      columns={[
        { heading: t("what"), cell: ({ part }) => t(`parts.${part}.name`) },
        {
          heading: t("freed"),
          cell: ({ part }) => <Hint size="sm">{t(`parts.${part}.freed`)}</Hint>,
        },
        { heading: t("size"), kind: "number", cell: ({ bytes }) => format.bytes(bytes) },
        { heading: t("share"), kind: "number", cell: ({ bytes }) => format.share(bytes, total) },
      ]}
    />
  );
}

export function StoragePage(): ReactNode {
  const t = useTranslations("operations.storage");
  const format = useFormat();
  const query = useQuery(useTRPC().operations.storage.queryOptions());
  const total = query.data?.parts.reduce((sum, { bytes }) => sum + bytes, 0);
  return (
    <TabFrame tab="settings.storage">
      <Section
        title={t("title")}
        description={total !== undefined && t("total", { size: format.bytes(total) })}
      >
        <QueryState query={query}>
          {({ parts, disks, reserveBytes }) => (
            <>
              {disks.map((disk) => (
                <Disk key={disk.shard} disk={disk} reserve={reserveBytes} />
              ))}
              <Parts parts={parts} />
            </>
          )}
        </QueryState>
      </Section>
      <MemoryCard />
      <IfCan scope="backups:write">
        <BackupsCard />
      </IfCan>
    </TabFrame>
  );
}
