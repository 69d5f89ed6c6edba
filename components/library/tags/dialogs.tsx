import { Select, Stack, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Retype } from "@/server/shared/tag-edits";
import { type TagDetails, type TagKind, tagKindSchema } from "@/server/shared/tags";
import { useTagChange } from "../../fields/tags/use-tag-change";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { Dialog } from "../../ui/dialog";
import { FormDialog } from "../../ui/form-dialog";
import { JobProgress } from "../../ui/jobs/job-progress";
import { useTRPC } from "../../ui/trpc";
import { Usage } from "./usage";

interface DialogProps {
  tag: TagDetails;
  onClose(): void;
}

export function InUseDialog({ tag, onClose }: DialogProps): ReactNode {
  const t = useTranslations("tags");
  return (
    <Dialog title={t("usage.blockedTitle", { name: tag.name })} onClose={onClose}>
      <Stack>
        <Text size="sm">{t("usage.blocked")}</Text>
        <Usage usedBy={tag.usedBy} />
      </Stack>
    </Dialog>
  );
}

export function DeleteDialog({
  tag,
  onClose,
  onDeleted,
}: DialogProps & { onDeleted(): void }): ReactNode {
  const t = useTranslations("tags.delete");
  const refresh = useTagChange();
  const client = useTRPCClient();
  return (
    <ConfirmDialog
      title={t("title", { name: tag.name })}
      confirmLabel={t("start")}
      onConfirm={() =>
        client.tags.delete.mutate({ key: tag.key }).then(onDeleted).then(refresh.onSuccess)
      }
      onClose={onClose}
    >
      {tag.derived ? t("derived") : t("imported", { users: tag.users })}
    </ConfirmDialog>
  );
}

export function RetypeDialog({ tag, onClose }: DialogProps): ReactNode {
  const t = useTranslations("tags");
  const tTagFields = useTranslations("tagFields");
  const [kind, setKind] = useState<TagKind | null>(null);
  const [dateOrder, setDateOrder] = useState<Retype["dateOrder"] | null>(null);
  const [isRunning, setRunning] = useState(false);
  const refresh = useTagChange(onClose);
  const retype = useMutation(
    useTRPC().tags.retype.mutationOptions({ onSuccess: () => setRunning(true) }),
  );
  return (
    <FormDialog
      title={t("retype.title", { name: tag.name })}
      submitLabel={t("retype.submit")}
      busy={isRunning}
      disabled={kind === null}
      onSubmit={() =>
        kind && retype.mutateAsync({ key: tag.key, kind, dateOrder: dateOrder ?? undefined })
      }
      onClose={onClose}
    >
      <Text size="sm">{t("retype.hint")}</Text>
      <Select<TagKind>
        label={t("retype.kind")}
        data={tagKindSchema.options
          .filter((value) => value !== tag.kind)
          .map((value) => ({ value, label: tTagFields(`kinds.${value}`) }))}
        value={kind}
        onChange={setKind}
      />
      {kind === "date" && (
        <Select<"dmy" | "mdy">
          label={t("retype.dateOrder")}
          data={[
            { value: "dmy", label: t("retype.dmy") },
            { value: "mdy", label: t("retype.mdy") },
          ]}
          value={dateOrder}
          onChange={setDateOrder}
        />
      )}
      {retype.data && (
        <JobProgress
          jobId={retype.data.jobId}
          onEnd={({ state }) => (state === "succeeded" ? refresh.onSuccess() : setRunning(false))}
        />
      )}
    </FormDialog>
  );
}
