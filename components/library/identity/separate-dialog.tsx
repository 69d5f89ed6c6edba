import { Button, Group, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Dialog } from "../../ui/dialog";
import { ErrorState } from "../../ui/states";
import { ChangeJob } from "./change-job";
import { useClose } from "./use-close";

interface SeparateDialogProps {
  title: string;
  confirmLabel: string;
  /** What will happen. */
  children: ReactNode;
  start(): Promise<{ jobId: string }>;
  onClose(): void;
}

/** Asks before an undo or a split, and then follows its job. */
export function SeparateDialog(props: SeparateDialogProps): ReactNode {
  const t = useTranslations("ui");
  const start = useMutation({ mutationFn: props.start });
  const close = useClose(start, props.onClose);
  return (
    <Dialog size={560} title={start.data ? props.confirmLabel : props.title} onClose={close}>
      {start.data ? (
        <ChangeJob jobId={start.data.jobId} onClose={close} />
      ) : (
        <Stack>
          <Text size="sm" style={{ overflowWrap: "anywhere" }}>
            {props.children}
          </Text>
          {start.error && <ErrorState error={start.error} />}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={close} data-autofocus>
              {t("cancel")}
            </Button>
            <Button color="red" loading={start.isPending} onClick={() => start.mutate()}>
              {props.confirmLabel}
            </Button>
          </Group>
        </Stack>
      )}
    </Dialog>
  );
}
