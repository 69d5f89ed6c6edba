import { Alert, Button, Group, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ErrorState } from "../../ui/states";
import { useNotice } from "../../ui/use-notice";
import { needsConfirmation } from "./use-tag-change";

/** Why a change to a tag was refused, with a button to go ahead if it only needs confirming. */
export function ChangeError({
  error,
  onConfirm,
}: {
  error: unknown;
  onConfirm(): void;
}): ReactNode {
  const t = useTranslations("tagFields");
  const { errorText } = useNotice();
  if (!needsConfirmation(error)) return error ? <ErrorState error={error} /> : null;
  return (
    <Alert color="yellow">
      <Group wrap="nowrap" justify="space-between">
        <Text size="sm">{errorText(error)}</Text>
        <Button size="xs" flex="none" onClick={onConfirm}>
          {t("confirm")}
        </Button>
      </Group>
    </Alert>
  );
}
