import { IconTrash } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "./confirm-dialog";
import { Tool } from "./tool";

interface DeleteButtonProps {
  label: string;
  title: string;
  /** What will be lost. */
  warning: string;
  remove(): Promise<unknown>;
}

/** A delete button that asks for confirmation first. */
export function DeleteButton({ label, title, warning, remove }: DeleteButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  const deletion = useMutation({ mutationFn: remove, onSuccess: () => setAsking(false) });
  return (
    <>
      <Tool
        label={label}
        icon={IconTrash}
        size={30}
        onClick={() => {
          deletion.reset();
          setAsking(true);
        }}
      />
      {asking && (
        <ConfirmDialog
          title={title}
          confirmLabel={label}
          onConfirm={() => deletion.mutate()}
          onClose={() => setAsking(false)}
          mutation={deletion}
        >
          {warning}
        </ConfirmDialog>
      )}
    </>
  );
}
