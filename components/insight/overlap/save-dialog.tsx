import { Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Overlap } from "@/server/shared/overlap";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPC } from "../../ui/trpc";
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
  const save = useMutation(
    useTRPC().overlap.save.mutationOptions({
      onSuccess(saved) {
        showSuccess(t("saved", { name: saved.name, count: saved.count }));
        refresh();
        onClose();
      },
    }),
  );
  const idsOf = (positions: readonly number[]): string[] =>
    positions.flatMap((position) => overlap.audiences[position]?.id ?? []);
  return (
    <FormDialog
      title={t("saveTitle")}
      submitLabel={t("save")}
      mutation={save}
      disabled={name.trim() === ""}
      onSubmit={() =>
        save.mutate({ name, inside: idsOf(region.inside), outside: idsOf(region.outside) })
      }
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
