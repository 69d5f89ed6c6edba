import { Anchor, Button, Group, Modal, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { FormDialog } from "../../ui/form-dialog";
import { useNotice } from "../../ui/use-notice";
import { DeliveryEffects } from "../audiences/delivery-effects";
import type { Saving } from "./use-saving";

interface ConflictDialogProps {
  audienceId: string | undefined;
  saving: Saving;
  onDiscard(): void;
}

export function ConflictDialog({ audienceId, saving, onDiscard }: ConflictDialogProps): ReactNode {
  const t = useTranslations("canvas.header");
  const { text } = useNotice();
  if (!saving.conflict) {
    return null;
  }
  return (
    <Modal
      opened
      size={700}
      onClose={saving.dismissConflict}
      title={t("conflictTitle")}
      closeButtonProps={{ "aria-label": t("keepEditing") }}
    >
      <Text size="sm">{text(saving.conflict)}</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Anchor href={`/audiences/${audienceId}/details`} target="_blank" size="sm" mr="auto">
          {t("seeTheirs")}
        </Anchor>
        <Button variant="default" onClick={onDiscard}>
          {t("openTheirs")}
        </Button>
        <Button variant="default" onClick={saving.saveOverConflict}>
          {t("saveOver")}
        </Button>
        <Button onClick={saving.saveCopy}>{t("saveCopy")}</Button>
      </Group>
    </Modal>
  );
}

export function EffectsDialog({
  saving: { question, dismissQuestion },
}: {
  saving: Saving;
}): ReactNode {
  const t = useTranslations("audiences.effects");
  const header = useTranslations("canvas.header");
  if (!question) return null;
  return (
    <FormDialog
      size={560}
      title={t("title")}
      submitLabel={header("save")}
      onSubmit={question.confirm}
      onClose={dismissQuestion}
    >
      <DeliveryEffects effects={question.effects} />
    </FormDialog>
  );
}
