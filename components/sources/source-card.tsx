"use client";

import { Badge, Box, Button, Card, Group, Stack, Text, Title } from "@mantine/core";
import { IconRefresh } from "@tabler/icons-react";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { importResultSchema } from "@/server/shared/imports";
import { isFinished } from "@/server/shared/jobs";
import type { WarehouseSource } from "@/server/shared/sources";
import { ImportOutcome } from "../imports/job-step";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { JobProgress } from "../ui/job-progress";
import { ErrorState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { useNotice } from "../ui/use-notice";

export function SourceCard({
  source,
  onEdit,
}: {
  source: WarehouseSource;
  onEdit(): void;
}): ReactNode {
  const t = useTranslations("sources.card");
  const format = useFormat();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const { showError } = useNotice();
  const [removing, setRemoving] = useState(false);

  const refresh = (): Promise<void> =>
    queryClient.invalidateQueries(trpc.sources.list.queryFilter());
  const load = useMutation(
    trpc.sources.load.mutationOptions({ onSettled: refresh, onError: showError }),
  );
  const cancel = useMutation(
    trpc.jobs.cancel.mutationOptions({ onSettled: refresh, onError: showError }),
  );
  const remove = useMutation(trpc.sources.delete.mutationOptions({ onSuccess: refresh }));

  const { id, name, origin, mapping, lastLoad, loadedAt } = source;
  const running = lastLoad && !isFinished(lastLoad) ? lastLoad : undefined;
  const result = importResultSchema.safeParse(lastLoad?.result).data;

  return (
    <Card p="lg" component="section" aria-label={name}>
      <Stack>
        <Group gap="xs" wrap="nowrap" align="flex-start">
          <Box flex={1} miw={0}>
            <Group gap="xs" wrap="nowrap">
              <Title order={2} lineClamp={1}>
                {name}
              </Title>
              <Badge color="gray" flex="none">
                {t(mapping.replace ? "replaces" : "updates")}
              </Badge>
            </Group>
            <Text size="sm" c="dimmed" truncate>
              {origin.database}.{origin.table} ·{" "}
              {loadedAt ? t("loaded", { time: format.dateTime(loadedAt) }) : t("never")}
            </Text>
          </Box>
          <Button variant="subtle" color="gray" onClick={() => setRemoving(true)}>
            {t("remove")}
          </Button>
          <Button variant="default" onClick={onEdit}>
            {t("edit")}
          </Button>
          {running ? (
            <Button
              variant="default"
              loading={cancel.isPending}
              onClick={() => cancel.mutate({ id: running.id })}
            >
              {t("cancel")}
            </Button>
          ) : (
            <Button
              variant="default"
              leftSection={<IconRefresh size={16} />}
              loading={load.isPending}
              onClick={() => load.mutate({ source: id })}
            >
              {t("load")}
            </Button>
          )}
        </Group>
        {running && (
          <JobProgress jobId={running.id} onEnd={() => queryClient.invalidateQueries()} />
        )}
        {lastLoad?.state === "failed" && <ErrorState error={lastLoad.error} />}
        {lastLoad?.state === "cancelled" && (
          <Text size="sm" c="dimmed">
            {t("cancelled")}
          </Text>
        )}
        {lastLoad && result && <ImportOutcome jobId={lastLoad.id} result={result} />}
      </Stack>
      {removing && (
        <ConfirmDialog
          title={t("removeTitle", { name })}
          confirmLabel={t("remove")}
          pending={remove.isPending}
          error={remove.error}
          onConfirm={() => remove.mutate({ source: id })}
          onClose={() => setRemoving(false)}
        >
          {t("removeText")}
        </ConfirmDialog>
      )}
    </Card>
  );
}
