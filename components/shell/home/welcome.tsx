import { Button, Card, SimpleGrid, Stack, ThemeIcon, Title } from "@mantine/core";
import { IconFileImport, IconFlask } from "@tabler/icons-react";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import { isFinished, type Job } from "@/server/shared/jobs";
import { JobProgress } from "../../ui/jobs/job-progress";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { EmptyState, ErrorState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useCan } from "../../ui/visitor";

interface WayInProps {
  icon: ReactNode;
  title: string;
  description: string;
  children: ReactNode;
}

function WayIn({ icon, title, description, children }: WayInProps): ReactNode {
  return (
    <Card p="xl">
      <Stack gap="sm" h="100%" align="flex-start">
        <ThemeIcon variant="light" size={44}>
          {icon}
        </ThemeIcon>
        <Title order={2}>{title}</Title>
        <Hint size="sm" flex={1} mb="xs">
          {description}
        </Hint>
        {children}
      </Stack>
    </Card>
  );
}

/** The home page of a workspace with no users yet. */
export function Welcome({ latestJob }: { latestJob: Job | undefined }): ReactNode {
  const t = useTranslations("home");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const refresh = (): Promise<void> => queryClient.invalidateQueries();
  const loadSample = useMutation(trpc.workspace.loadSample.mutationOptions({ onSuccess: refresh }));
  const working = latestJob !== undefined && !isFinished(latestJob);
  const can = useCan();

  if (!can("imports:write")) {
    return (
      <Page title={t("welcome.title")} width={920}>
        <Card>
          <EmptyState
            icon={<IconFileImport />}
            title={t("welcome.waitTitle")}
            description={t("welcome.wait")}
          />
        </Card>
      </Page>
    );
  }
  return (
    <Page title={t("welcome.title")} description={t("welcome.description")} width={920}>
      <SimpleGrid cols={{ base: 1, sm: 2 }} spacing="lg">
        <WayIn
          icon={<IconFileImport />}
          title={t("welcome.ownTitle")}
          description={t("welcome.own")}
        >
          <Button component={Link} href="/import">
            {t("import")}
          </Button>
        </WayIn>
        <WayIn
          icon={<IconFlask />}
          title={t("welcome.sampleTitle")}
          description={t("welcome.sample")}
        >
          <Button
            variant="default"
            loading={loadSample.isPending}
            disabled={working}
            onClick={() => loadSample.mutate()}
          >
            {t("welcome.loadSample")}
          </Button>
        </WayIn>
      </SimpleGrid>
      {loadSample.error && <ErrorState error={loadSample.error} />}
      {latestJob && (working || latestJob.state === "failed") && (
        <Card p="lg">
          <JobProgress jobId={latestJob.id} onEnd={refresh} />
        </Card>
      )}
    </Page>
  );
}
