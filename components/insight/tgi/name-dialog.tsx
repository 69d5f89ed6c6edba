import { TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { FormDialog } from "../../ui/form-dialog";

interface NameDialogProps {
  title: string;
  description: string;
  suggestion: string;
  /** Starts the run, and gives the address to go to. */
  start(name: string): Promise<string>;
  onClose(): void;
}

/** Asks for the name of a report, or of its rerun. */
export function NameDialog({
  title,
  description,
  suggestion,
  start,
  onClose,
}: NameDialogProps): ReactNode {
  const t = useTranslations("tgi.saved");
  const router = useRouter();
  const [name, setName] = useState(suggestion.slice(0, 200));
  const mutation = useMutation({ mutationFn: start, onSuccess: (address) => router.push(address) });
  return (
    <FormDialog
      title={title}
      submitLabel={t("run")}
      busy={mutation.isSuccess}
      disabled={name.trim() === ""}
      onSubmit={() => mutation.mutateAsync(name)}
      onClose={onClose}
    >
      <TextInput
        label={t("name")}
        description={description}
        maxLength={200}
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
        data-autofocus
      />
    </FormDialog>
  );
}
