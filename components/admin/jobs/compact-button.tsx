import { Button, Tooltip } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";

export function CompactButton(): ReactNode {
  const t = useTranslations("jobs");
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const compact = useMutation(
    trpc.workspace.compact.mutationOptions({
      onError: useNotice().showError,
      onSettled: () => queryClient.invalidateQueries(trpc.jobs.pathFilter()),
    }),
  );
  return (
    <Tooltip label={t("compactHint")} multiline w={280}>
      <Button variant="default" loading={compact.isPending} onClick={() => compact.mutate()}>
        {t("compact")}
      </Button>
    </Tooltip>
  );
}
