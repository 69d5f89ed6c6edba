import { Button, Group, Stack, Text } from "@mantine/core";
import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Hold } from "@/server/shared/quality";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { JobProgress } from "../../ui/jobs/job-progress";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { IfCan, useCan } from "../../ui/visitor";
import { Found } from "./results";

function Decisions({ hold: { id, name, jobId, state, shown } }: { hold: Hold }): ReactNode {
  const t = useTranslations("quality.hold");
  const { quality } = useTRPCClient();
  const queryClient = useQueryClient();
  const [asking, setAsking] = useState<"override" | "discard">();
  // The hold is copied as it was seen, since polling may change it while the dialog is open.
  const [seen, setSeen] = useState(shown);
  const decide = (): Promise<unknown> =>
    asking === "override"
      ? quality.override.mutate({ id, shown: seen })
      : quality.discard.mutate({ id });
  if (state === "publishing") return null;
  return (
    <IfCan scope="data:write">
      {jobId !== null && (
        <Button variant="default" onClick={() => setAsking("discard")}>
          {t("discard.label")}
        </Button>
      )}
      <Button
        color="red"
        onClick={() => {
          setSeen(shown);
          setAsking("override");
        }}
      >
        {t("override.label")}
      </Button>
      {asking && (
        <ConfirmDialog
          title={t(`${asking}.title`, { name })}
          confirmLabel={t(`${asking}.label`)}
          onConfirm={() => decide().finally(() => queryClient.invalidateQueries())}
          onClose={() => setAsking(undefined)}
        >
          {t(`${asking}.text`)}
        </ConfirmDialog>
      )}
    </IfCan>
  );
}

function Failures({ hold }: { hold: Hold }): ReactNode {
  const { text } = useNotice();
  // A hold has no results if its rules have since been removed, so its reason is shown instead.
  if (hold.results.length === 0) return <Text size="sm">{text(hold.reason)}</Text>;
  return hold.results.map((result) => <Found key={result.id} result={result} />);
}

export function HoldSection({ hold }: { hold: Hold }): ReactNode {
  const t = useTranslations("quality.hold");
  const queryClient = useQueryClient();
  const { name, jobId, state, heldAt } = hold;
  const when = useFormat().dateTime(heldAt);
  return (
    <Section
      title={t("title", { name })}
      description={t(jobId === null ? "stream" : "load", { when })}
      actions={<Decisions hold={hold} />}
    >
      <Failures hold={hold} />
      {state === "publishing" &&
        (jobId === null ? (
          <Text size="sm" role="status">
            {t("publishing")}
          </Text>
        ) : (
          <JobProgress jobId={jobId} onEnd={() => queryClient.invalidateQueries()} />
        ))}
    </Section>
  );
}

/** The hold to show under a job's failure, when a quality rule stopped that job. */
export function HeldJob({ jobId }: { jobId: string }): ReactNode {
  const t = useTranslations("quality.hold");
  const maySee = useCan()("data:read");
  const query = useQuery(
    useTRPC().quality.holds.queryOptions(undefined, { enabled: maySee, gcTime: 0 }),
  );
  if (!maySee) return <Text size="sm">{t("askAdmin")}</Text>;
  return (
    <QueryState query={query}>
      {({ holds }) => {
        const hold = holds.find((own) => own.jobId === jobId);
        if (!hold) return <Text size="sm">{t("over")}</Text>;
        return (
          <Stack gap="sm">
            {hold.results.map((result) => (
              <Found key={result.id} result={result} isTold={hold.results.length === 1} />
            ))}
            <Group gap="xs">
              <Decisions hold={hold} />
            </Group>
          </Stack>
        );
      }}
    </QueryState>
  );
}
