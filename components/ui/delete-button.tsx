import { IconTrash } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { ConfirmDialog } from "./confirm-dialog";
import { Tool } from "./tool";

interface DeleteButtonProps {
  label: string;
  title: string;
  /** What will be lost. */
  warning: string;
  /** While something stands in the way, which the `warning` then names. */
  isBlocked?: boolean;
  remove(): Promise<unknown>;
}

/** A delete button that asks for confirmation first. */
export function DeleteButton({
  label,
  title,
  warning,
  isBlocked,
  remove,
}: DeleteButtonProps): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Tool label={label} icon={IconTrash} size={30} onClick={() => setAsking(true)} />
      {asking && (
        <ConfirmDialog
          title={title}
          confirmLabel={label}
          disabled={isBlocked}
          onConfirm={remove}
          onClose={() => setAsking(false)}
        >
          {warning}
        </ConfirmDialog>
      )}
    </>
  );
}
