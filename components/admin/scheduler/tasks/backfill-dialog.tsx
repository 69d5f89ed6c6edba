import { Group, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Task } from "@/server/shared/tasks";
import { FormDialog } from "../../../ui/form-dialog";
import { useTRPC } from "../../../ui/trpc";
import { useNotice } from "../../../ui/use-notice";
import { useRefresh } from "../../../ui/use-refresh";

export function BackfillDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const t = useTranslations("tasks.backfill");
  const refresh = useRefresh("tasks");
  const { showSuccess } = useNotice();
  const [days, setDays] = useState({ from: "", to: "" });
  const backfill = useMutation(
    useTRPC().tasks.backfill.mutationOptions({
      async onSuccess({ runs }) {
        showSuccess(t("queued", { count: runs }));
        await refresh();
        onClose();
      },
    }),
  );
  return (
    <FormDialog
      title={t("title", { name: task.name })}
      submitLabel={t("start")}
      mutation={backfill}
      onSubmit={() => backfill.mutate({ task: task.id, ...days })}
      onClose={onClose}
    >
      <Text size="sm">{t("hint")}</Text>
      <Group grow>
        {(["from", "to"] as const).map((end) => (
          <TextInput
            key={end}
            type="date"
            required
            label={t(end)}
            value={days[end]}
            onChange={({ currentTarget }) => setDays({ ...days, [end]: currentTarget.value })}
          />
        ))}
      </Group>
    </FormDialog>
  );
}
