import { Button, Group, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Dialog } from "./dialog";
import { Form } from "./form";
import classes from "./form-dialog.module.css";
import { ErrorState } from "./states";

interface FormDialogProps {
  title: string;
  submitLabel: string;
  /** For work that outlasts `onSubmit`, such as a job. */
  busy?: boolean;
  disabled?: boolean;
  size?: number;
  /** Keeps the buttons and the error in view, for a form that may be taller than the window. */
  isLong?: boolean;
  children: ReactNode;
  /** Stands under the error, for one that asks a question. */
  confirmation?: ReactNode;
  /** The dialog waits for what this returns, and shows why it failed. */
  onSubmit(): unknown;
  onClose(): void;
}

/** A short form. It is open for as long as it is rendered. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const t = useTranslations("ui");
  // What was submitted may be a password, so it is not kept in the cache.
  const submission = useMutation({ mutationFn: async () => props.onSubmit(), gcTime: 0 });
  const isPending = submission.isPending || props.busy;
  return (
    <Dialog
      size={props.size ?? 500}
      title={props.title}
      onClose={props.onClose}
      closeOnClickOutside={false}
    >
      <Form busy={isPending || props.disabled} onSubmit={() => submission.mutate()}>
        <Stack>
          {props.children}
          <Stack className={props.isLong ? classes.footer : undefined}>
            {submission.error && <ErrorState error={submission.error} />}
            {props.confirmation}
            <Group justify="flex-end" gap="xs">
              <Button variant="default" onClick={props.onClose}>
                {t("cancel")}
              </Button>
              <Button type="submit" loading={isPending} disabled={props.disabled}>
                {props.submitLabel}
              </Button>
            </Group>
          </Stack>
        </Stack>
      </Form>
    </Dialog>
  );
}
