"use client";

import { Anchor, Box, Button, Card, Grid, Group, SimpleGrid, Stack, Title } from "@mantine/core";
import { IconChartBar, IconPackage, IconSchema, IconSend } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { AudienceSummary, Named } from "@/server/shared/audiences";
import { AudienceSnapshots } from "../../../activation/snapshots/audience-snapshots";
import { AudienceSyncs } from "../../../activation/syncs/audience-syncs";
import { Fact } from "../../../ui/fact";
import { Figure } from "../../../ui/figure";
import { Link } from "../../../ui/link";
import { Page } from "../../../ui/page";
import { ErrorState, LoadingState, QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { statusOf, useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { IfCan } from "../../../ui/visitor";
import { AudienceMenu } from "../audience-menu";
import { AudienceBadges } from "../badges";
import { LockButton, LockNotice } from "../lock";
import { MissingAudience } from "../missing-audience";
import { SizeChart } from "./size-chart";
import { Versions } from "./versions";

function Size({ audience: { id } }: { audience: AudienceSummary }): ReactNode {
  const t = useTranslations("audiences");
  const trpc = useTRPC();
  const format = useFormat();
  const counts = useQuery(trpc.audiences.counts.queryOptions({ ids: [id] }, { gcTime: 0 }));
  const sizes = useQuery(trpc.audiences.sizes.queryOptions({ audience: id }));
  const everyone = useQuery(trpc.workspace.get.queryOptions()).data?.everyone ?? 0;
  const { count = null, problem } = counts.data?.[id] ?? {};
  const waiting = counts.isPending ? "…" : "–";
  return (
    <Card component="section" aria-label={t("sizes.title")} p="lg" h="100%" style={{ gap: 12 }}>
      <Group justify="space-between" align="flex-start">
        <Box>
          <Title order={2}>{t("sizes.title")}</Title>
          <Hint>{t("sizes.legend")}</Hint>
        </Box>
        <Group gap="xl">
          <Figure
            label={t("members")}
            value={count === null ? waiting : format.count(count)}
            aside={format.spoken(count ?? 0)}
          />
          <Figure
            label={t("ofEveryone")}
            value={count === null ? waiting : format.share(count, everyone)}
          />
        </Group>
      </Group>
      {(problem ?? counts.error) && <ErrorState error={problem ?? counts.error} />}
      <QueryState query={sizes} loading={<LoadingState rows={1} height={200} />}>
        {({ points }) => <SizeChart points={points} />}
      </QueryState>
    </Card>
  );
}

type NamedLink = { href: string; name: string };

function Links({ links }: { links: NamedLink[] }): ReactNode {
  if (links.length === 0) {
    return "–";
  }
  return (
    <Group gap="2px 14px" mah={120} style={{ overflowY: "auto" }}>
      {links.map(({ href, name }) => (
        <Anchor key={href} component={Link} href={href} size="sm">
          {name}
        </Anchor>
      ))}
    </Group>
  );
}

function Facts({ audience }: { audience: AudienceSummary }): ReactNode {
  const t = useTranslations("audiences");
  const format = useFormat();
  const { owner, createdAt, uses, usedBy, usedByTags, usedByDeliveries } = audience;
  const deliveries = usedByDeliveries.map(({ id, name }) => ({ href: `/deliveries/${id}`, name }));
  const toLink = ({ id, name }: Named): NamedLink => ({
    href: `/audiences/${id}/details`,
    name,
  });
  const toTagLink = ({ key, name }: { key: string; name: string }): NamedLink => ({
    href: `/tags?${new URLSearchParams({ tag: key })}`,
    name,
  });
  return (
    <Card p="lg" h="100%">
      <Stack>
        <SimpleGrid cols={2}>
          <Fact label={t("owner")}>{owner?.name ?? "–"}</Fact>
          <Fact label={t("created")}>{format.date(createdAt)}</Fact>
        </SimpleGrid>
        <Fact label={t("usesTags")}>
          <Links links={uses.tags.map(toTagLink)} />
        </Fact>
        <Fact label={t("usesAudiences")}>
          <Links links={uses.audiences.map(toLink)} />
        </Fact>
        <Fact label={t("usedBy")}>
          <Links links={[...usedBy.map(toLink), ...usedByTags.map(toTagLink), ...deliveries]} />
        </Fact>
      </Stack>
    </Card>
  );
}

function Details({ audience }: { audience: AudienceSummary }): ReactNode {
  const t = useTranslations("audiences");
  const router = useRouter();
  const { id, name, description, kind, deliveryId, groupId } = audience;
  return (
    <Page
      title={name}
      description={
        <Group gap={6} mt={4}>
          <AudienceBadges audience={audience} />
          {description}
        </Group>
      }
      actions={
        <>
          <Button
            component={Link}
            href={`/reports?audience=${id}`}
            variant="default"
            leftSection={<IconChartBar size={16} />}
          >
            {t("report")}
          </Button>
          <IfCan scope="packages:write">
            <Button
              component={Link}
              href={`/packages?audience=${id}&new`}
              variant="default"
              leftSection={<IconPackage size={16} />}
            >
              {t("package")}
            </Button>
          </IfCan>
          <IfCan scope={deliveryId ? "packages:read" : "packages:write"}>
            <Button
              component={Link}
              href={deliveryId ? `/deliveries/${deliveryId}` : `/deliveries/new?audience=${id}`}
              variant="default"
              leftSection={<IconSend size={16} />}
            >
              {t(deliveryId ? "openDelivery" : "deliver")}
            </Button>
          </IfCan>
          {kind === "rule" && (
            <Button
              component={Link}
              href={groupId ? `/audiences/priorities?group=${groupId}` : `/audiences/${id}`}
              leftSection={<IconSchema size={16} />}
            >
              {t(groupId ? "openGroup" : "openCanvas")}
            </Button>
          )}
          <LockButton audience={audience} />
          <AudienceMenu audience={audience} onDeleted={() => router.replace("/audiences")} />
        </>
      }
    >
      <LockNotice audience={audience} />
      <Grid gap="lg">
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Size audience={audience} />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Facts audience={audience} />
        </Grid.Col>
      </Grid>
      {!deliveryId && (
        <IfCan scope="packages:read">
          <AudienceSyncs audience={audience} />
        </IfCan>
      )}
      <Versions audience={audience} />
      <AudienceSnapshots audience={id} />
    </Page>
  );
}

export function DetailsPage({ audience }: { audience: string }): ReactNode {
  const t = useTranslations("audiences");
  const query = useQuery(useTRPC().audiences.summary.queryOptions({ audience }, { gcTime: 0 }));
  if (statusOf(query.error) === 404) {
    return <MissingAudience />;
  }
  if (query.data) {
    return <Details key={query.data.id} audience={query.data} />;
  }
  return (
    <Page title={t("title")}>
      {query.error ? (
        <ErrorState error={query.error} onRetry={query.refetch} />
      ) : (
        <LoadingState rows={2} height={280} />
      )}
    </Page>
  );
}
