import { Menu } from "@mantine/core";
import {
  IconArchive,
  IconArchiveOff,
  IconCopy,
  IconPencil,
  IconTrash,
  IconUpload,
} from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { MoreMenu } from "../../ui/more-menu";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useCan } from "../../ui/visitor";
import { DeleteDialog, DuplicateDialog, EditDialog } from "./dialogs";
import { ListDialog } from "./lists/list-dialog";

const DIALOGS = {
  edit: EditDialog,
  duplicate: DuplicateDialog,
  upload: ListDialog,
  delete: DeleteDialog,
};

interface AudienceMenuProps {
  audience: AudienceSummary;
  onDeleted?(): void;
}

/** Everything that changes an audience, apart from its rule. */
export function AudienceMenu({ audience, onDeleted }: AudienceMenuProps): ReactNode {
  const t = useTranslations("audiences");
  const can = useCan();
  const refresh = useRefreshAudiences();
  const { showError, showSuccess } = useNotice();
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const archive = useMutation(
    useTRPC().audiences.edit.mutationOptions({
      onSuccess({ name, archivedAt }) {
        showSuccess(t(archivedAt ? "archivedNotice" : "unarchivedNotice", { name }));
        refresh();
      },
      onError: showError,
    }),
  );
  if (!can("audiences:write")) {
    return null;
  }
  const isArchived = audience.archivedAt !== null;
  const isLocked = audience.lock !== null;
  const Dialog = open && DIALOGS[open];
  return (
    <>
      <MoreMenu label={t("more")}>
        <Menu.Item leftSection={<IconPencil size={15} />} onClick={() => setOpen("edit")}>
          {t("edit")}
        </Menu.Item>
        {audience.kind === "list" && !audience.deliveryId && (
          <Menu.Item
            leftSection={<IconUpload size={15} />}
            disabled={isLocked || audience.usedByLocked.length > 0}
            onClick={() => setOpen("upload")}
          >
            {t("lists.update")}
          </Menu.Item>
        )}
        <Menu.Item leftSection={<IconCopy size={15} />} onClick={() => setOpen("duplicate")}>
          {t("duplicate")}
        </Menu.Item>
        <Menu.Item
          leftSection={isArchived ? <IconArchiveOff size={15} /> : <IconArchive size={15} />}
          disabled={isLocked && !isArchived}
          onClick={() => archive.mutate({ audience: audience.id, archived: !isArchived })}
        >
          {t(isArchived ? "unarchive" : "archive")}
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item
          color="red"
          leftSection={<IconTrash size={15} />}
          disabled={isLocked}
          onClick={() => setOpen("delete")}
        >
          {t("delete")}
        </Menu.Item>
      </MoreMenu>
      {Dialog && (
        <Dialog audience={audience} onClose={() => setOpen(undefined)} onDeleted={onDeleted} />
      )}
    </>
  );
}
