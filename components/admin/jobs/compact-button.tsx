import { Button, Tooltip } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";

export function CompactButton(): ReactNode {
  const t = useTranslations("jobs");
  const compact = useMutation(
    useTRPC().workspace.compact.mutationOptions({
      onError: useNotice().showError,
      onSettled: useRefresh("jobs"),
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
