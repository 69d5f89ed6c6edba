import { Text, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Overlap } from "@/server/shared/overlap";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { FormDialog } from "../../ui/form-dialog";
import { useNotice } from "../../ui/use-notice";
import { type Region, useRegionName } from "./regions";

interface SaveDialogProps {
  overlap: Overlap;
  region: Region;
  onClose(): void;
}

export function SaveDialog({ overlap, region, onClose }: SaveDialogProps): ReactNode {
  const t = useTranslations("overlap");
  const { showSuccess } = useNotice();
  const refresh = useRefreshAudiences();
  const described = useRegionName(overlap)(region);
  const [name, setName] = useState(described.slice(0, 200));
  const client = useTRPCClient();
  const idsOf = (positions: readonly number[]): string[] =>
    positions.flatMap((position) => overlap.audiences[position]?.id ?? []);

  async function save(): Promise<void> {
    const sides = { inside: idsOf(region.inside), outside: idsOf(region.outside) };
    const saved = await client.overlap.save.mutate({ name, ...sides });
    showSuccess(t("saved", { name: saved.name, count: saved.count }));
    refresh();
    onClose();
  }

  return (
    <FormDialog
      title={t("saveTitle")}
      submitLabel={t("save")}
      disabled={name.trim() === ""}
      onSubmit={save}
      onClose={onClose}
    >
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {t("region", { name: described, count: region.count })}
      </Text>
      <TextInput
        label={t("name")}
        description={t("follows")}
        maxLength={200}
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
        onFocus={(event) => event.currentTarget.select()}
        data-autofocus
      />
    </FormDialog>
  );
}
