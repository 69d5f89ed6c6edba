import { Group, Text, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Task } from "@/server/shared/tasks";
import { FormDialog } from "../../../ui/form-dialog";
import { useNotice } from "../../../ui/use-notice";
import { useRefresh } from "../../../ui/use-refresh";

export function BackfillDialog({ task, onClose }: { task: Task; onClose(): void }): ReactNode {
  const t = useTranslations("tasks.backfill");
  const refresh = useRefresh("tasks");
  const { showSuccess } = useNotice();
  const [days, setDays] = useState({ from: "", to: "" });
  const client = useTRPCClient();

  async function backfill(): Promise<void> {
    const { runs } = await client.tasks.backfill.mutate({ task: task.id, ...days });
    showSuccess(t("queued", { count: runs }));
    await refresh().then(onClose);
  }

  return (
    <FormDialog
      title={t("title", { name: task.name })}
      submitLabel={t("start")}
      onSubmit={backfill}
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
