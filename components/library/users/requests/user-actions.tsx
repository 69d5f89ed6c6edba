import { Button, Group } from "@mantine/core";
import { IconDownload, IconUserX } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useNotice } from "../../../ui/use-notice";
import { EraseDialog } from "./erase-dialog";
import { useUserExport } from "./use-user-export";

/** Buttons to export or erase the data of the user on the screen, to answer a privacy request. */
export function UserActions({ id, onErased }: { id: string; onErased(): void }): ReactNode {
  const t = useTranslations("users");
  const { showError } = useNotice();
  const exporting = useUserExport();
  const [erasing, setErasing] = useState(false);
  return (
    <Group gap="xs" wrap="nowrap">
      <Button
        size="xs"
        variant="default"
        leftSection={<IconDownload size={15} />}
        loading={exporting.isPending}
        onClick={() => exporting.mutate(id, { onError: showError })}
      >
        {t("exportData")}
      </Button>
      <Button
        size="xs"
        color="red"
        variant="light"
        leftSection={<IconUserX size={15} />}
        onClick={() => setErasing(true)}
      >
        {t("erasure.one")}
      </Button>
      {erasing && (
        <EraseDialog userId={id} onClose={(erased) => (erased ? onErased() : setErasing(false))} />
      )}
    </Group>
  );
}
