"use client";

import { ActionIcon, Tooltip } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "./confirm-dialog";

interface DeleteButtonProps {
  label: string;
  title: string;
  /** What will be lost. */
  warning: string;
  remove(): Promise<unknown>;
}

/** A bin that asks first. */
export function DeleteButton({ label, title, warning, remove }: DeleteButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const deletion = useMutation({ mutationFn: remove, onSuccess: () => setAsking(false) });
  return (
    <>
      <Tooltip label={label}>
        <ActionIcon
          variant="subtle"
          color="gray"
          size={30}
          aria-label={label}
          onClick={() => {
            deletion.reset();
            setAsking(true);
          }}
        >
          <IconTrash size={17} stroke={1.7} />
        </ActionIcon>
      </Tooltip>
      {asking && (
        <ConfirmDialog
          title={title}
          confirmLabel={label}
          pending={deletion.isPending}
          error={deletion.error}
          onConfirm={() => deletion.mutate()}
          onClose={() => setAsking(false)}
        >
          {warning}
        </ConfirmDialog>
      )}
    </>
  );
}
