import { Button, Group, Stack } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Dialog } from "./dialog";
import { Form } from "./form";
import { ErrorState } from "./states";

interface FormDialogProps {
  title: string;
  submitLabel: string;
  /** The call that submitting makes. */
  mutation: { isPending: boolean; error: unknown };
  disabled?: boolean;
  size?: number;
  children: ReactNode;
  onSubmit(): void;
  onClose(): void;
}

/** A short form. It is open for as long as it is rendered. */
export function FormDialog(props: FormDialogProps): ReactNode {
  const t = useTranslations("ui");
  const { isPending, error } = props.mutation;
  return (
    <Dialog
      size={props.size ?? 500}
      title={props.title}
      onClose={props.onClose}
      closeOnClickOutside={false}
    >
      <Form busy={isPending || props.disabled} onSubmit={() => props.onSubmit()}>
        <Stack>
          {props.children}
          {error ? <ErrorState error={error} /> : null}
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={props.onClose}>
              {t("cancel")}
            </Button>
            <Button type="submit" loading={isPending} disabled={props.disabled}>
              {props.submitLabel}
            </Button>
          </Group>
        </Stack>
      </Form>
    </Dialog>
  );
}
