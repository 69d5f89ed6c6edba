import { Anchor, Box, Card, Divider, Group, SimpleGrid, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { Fragment, type ReactNode } from "react";
import type { Job } from "@/server/shared/jobs";
import type { Workspace } from "@/server/shared/workspace";
import { Figure } from "../../ui/figure";
import { JobName, JobStatus } from "../../ui/jobs/job-parts";
import { Link } from "../../ui/link";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";

const SHOWN_AUDIENCES = 5;

export function Figures({ workspace }: { workspace: Workspace }): ReactNode {
  const t = useTranslations("home.figures");
  const format = useFormat();
  const { everyone, tags, audiences, publishedAt } = workspace;
  const figures = [
    { label: t("users"), value: format.count(everyone), aside: format.spoken(everyone) },
    { label: t("tags"), value: format.count(tags) },
    { label: t("audiences"), value: format.count(audiences) },
    {
      label: t("updated"),
      value: format.relative(publishedAt),
      title: publishedAt ? format.dateTime(publishedAt) : undefined,
    },
  ];
  return (
    <SimpleGrid cols={{ base: 2, md: 4 }} spacing="lg">
      {figures.map((figure) => (
        <Card key={figure.label} p="lg">
          <Figure {...figure} />
        </Card>
      ))}
    </SimpleGrid>
  );
}

function Panel({
  title,
  href,
  children,
}: {
  title: string;
  href: string;
  children: ReactNode;
}): ReactNode {
  const t = useTranslations("home");
  return (
    <Card component="section" aria-label={title} p="lg" pb="xs">
      <Group justify="space-between" mb="sm">
        <Title order={2}>{title}</Title>
        <Anchor component={Link} href={href} size="sm">
          {t("seeAll")}
        </Anchor>
      </Group>
      {children}
    </Card>
  );
}

interface RowsProps<Item> {
  items: Item[];
  empty: string;
  children(item: Item): ReactNode;
}

function Rows<Item extends { id: string }>({ items, empty, children }: RowsProps<Item>): ReactNode {
  if (items.length === 0) {
    return (
      <Hint size="sm" py="lg">
        {empty}
      </Hint>
    );
  }
  return items.map((item) => (
    <Fragment key={item.id}>
      <Divider color="var(--line)" />
      <Group justify="space-between" wrap="nowrap" py={10}>
        {children(item)}
      </Group>
    </Fragment>
  ));
}

export function RecentAudiences({ everyone }: { everyone: number }): ReactNode {
  const t = useTranslations("home");
  const format = useFormat();
  const query = useQuery(useTRPC().audiences.list.queryOptions({ limit: SHOWN_AUDIENCES }));
  return (
    <Panel title={t("recentAudiences")} href="/audiences">
      <QueryState query={query}>
        {({ audiences }) => (
          <Rows items={audiences} empty={t("noAudiences")}>
            {({ id, name, count, savedBy, updatedAt }) => (
              <>
                <Box miw={0}>
                  <Anchor
                    component={Link}
                    href={`/audiences/${id}`}
                    size="sm"
                    fw={500}
                    display="block"
                    truncate
                  >
                    {name}
                  </Anchor>
                  <Hint truncate>
                    {savedBy} · {format.relative(updatedAt)}
                  </Hint>
                </Box>
                <Box ta="right" flex="none">
                  <Text size="sm" fw={600}>
                    {count === null ? t("uncountable") : format.count(count)}
                  </Text>
                  <Hint>{count !== null && format.share(count, everyone)}</Hint>
                </Box>
              </>
            )}
          </Rows>
        )}
      </QueryState>
    </Panel>
  );
}

export function RecentJobs({ jobs }: { jobs: Job[] }): ReactNode {
  const t = useTranslations("home");
  const format = useFormat();
  return (
    <Panel title={t("recentJobs")} href="/jobs">
      <Rows items={jobs} empty={t("noJobs")}>
        {(job) => (
          <>
            <JobName job={job} note={format.relative(job.createdAt)} />
            <JobStatus job={job} />
          </>
        )}
      </Rows>
    </Panel>
  );
}
