"use client";

import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { ErrorState } from "./states";

interface ConfirmDialogProps {
  title: string;
  /** What will be lost. */
  children: ReactNode;
  /** Fields that bear on it. */
  choices?: ReactNode;
  confirmLabel: string;
  pending?: boolean;
  error?: unknown;
  onConfirm(): void;
  onClose(): void;
}

/** Asks before something that cannot be undone. It is open for as long as it is rendered. */
export function ConfirmDialog(props: ConfirmDialogProps): ReactNode {
  const t = useTranslations("ui");
  return (
    <Modal
      opened
      onClose={props.onClose}
      title={props.title}
      closeButtonProps={{ "aria-label": t("close") }}
    >
      <Stack>
        <Text size="sm">{props.children}</Text>
        {props.choices}
        {props.error ? <ErrorState error={props.error} /> : null}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={props.onClose} data-autofocus>
            {t("cancel")}
          </Button>
          <Button color="red" loading={props.pending} onClick={props.onConfirm}>
            {props.confirmLabel}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
