import { Box, Card, Divider, Group, NavLink, Text, Title } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Pager, usePaging } from "@/components/ui/paging";
import type { AudienceSummary } from "@/server/shared/audiences";
import { LibraryContext, useLibraryQueries } from "../../../fields/library";
import { QueryState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { VersionView } from "./version-view";

const PAGE_SIZE = 8;

export function Versions({ audience }: { audience: AudienceSummary }): ReactNode {
  const t = useTranslations("audiences.versions");
  const format = useFormat();
  const { library } = useLibraryQueries();
  const paging = usePaging(PAGE_SIZE);
  const [chosen, choose] = useState<number>();
  const selected = chosen ?? audience.version;
  const query = useQuery(
    useTRPC().audiences.versions.queryOptions(
      { audience: audience.id, ...paging.range },
      { placeholderData: keepPreviousData },
    ),
  );
  return (
    <Card component="section" aria-label={t("title")} p={0}>
      <Group align="stretch" gap={0} wrap="nowrap">
        <Box w={340} p="xs" flex="none">
          <Title order={2} p={10}>
            {t("title")}
          </Title>
          <QueryState query={query}>
            {({ versions }) =>
              versions.map(({ version, count, savedBy, savedAt, restoredFrom }) => (
                <NavLink
                  key={version}
                  component="button"
                  bdrs="md"
                  active={version === selected}
                  aria-current={version === selected}
                  label={
                    restoredFrom
                      ? t("restoredFrom", { version, from: restoredFrom })
                      : t("version", { version })
                  }
                  description={
                    <Text span inherit c={version === selected ? "bright" : "dimmed"}>
                      {savedBy} · {format.dateTime(savedAt)}
                    </Text>
                  }
                  rightSection={<Text size="sm">{format.compact(count)}</Text>}
                  onClick={() => choose(version)}
                />
              ))
            }
          </QueryState>
          <Box p="xs">
            <Pager paging={paging} total={audience.version} />
          </Box>
        </Box>
        <Divider orientation="vertical" color="var(--line)" />
        <LibraryContext value={library}>
          <VersionView
            key={selected}
            audience={audience}
            version={selected}
            onRestored={() => {
              choose(undefined);
              paging.setPage(1);
            }}
          />
        </LibraryContext>
      </Group>
    </Card>
  );
}
