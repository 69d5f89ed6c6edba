import { Button, Group, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Dialog } from "./dialog";
import { ErrorState } from "./states";

interface ConfirmDialogProps {
  title: string;
  /** What will be lost. */
  children: ReactNode;
  /** Fields that affect what confirming does. */
  choices?: ReactNode;
  confirmLabel: string;
  /** While it cannot be confirmed, as before one of the `choices` is made. */
  disabled?: boolean;
  /** The dialog closes once this has succeeded, and otherwise shows why it failed. */
  onConfirm(): unknown;
  onClose(): void;
}

/** Asks before something that cannot be undone. It is open for as long as it is rendered. */
export function ConfirmDialog(props: ConfirmDialogProps): ReactNode {
  const t = useTranslations("ui");
  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => props.onConfirm(),
    onSuccess: () => props.onClose(),
  });
  return (
    <Dialog onClose={props.onClose} title={props.title}>
      <Stack>
        <Text size="sm">{props.children}</Text>
        {props.choices}
        {error && <ErrorState error={error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={props.onClose} data-autofocus>
            {t("cancel")}
          </Button>
          <Button
            color="red"
            loading={isPending}
            disabled={props.disabled}
            onClick={() => mutate()}
          >
            {props.confirmLabel}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
