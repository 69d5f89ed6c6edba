import { Anchor, Button, Menu, Text, TextInput, Tooltip, VisuallyHidden } from "@mantine/core";
import {
  IconArrowBackUp,
  IconChartBar,
  IconCopy,
  IconHistory,
  IconPackage,
  IconSend,
} from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import { SendAudienceDialog } from "../../activation/syncs/send/audience-dialog";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { Link } from "../../ui/link";
import { MoreMenu } from "../../ui/more-menu";
import { DocumentTitle } from "../../ui/page";
import { useCan } from "../../ui/visitor";
import { LockNotice } from "../audiences/lock";
import classes from "./editor.module.css";
import { ConflictDialog, EffectsDialog } from "./save-dialogs";
import type { Saving } from "./use-saving";

interface HeaderProps {
  audience: AudienceSummary | undefined;
  saving: Saving;
  onDiscard(): void;
}

/** Packages, sends and reports are made from the saved version, so they wait until the canvas shows just that. */
function NextStep({
  href,
  onClick,
  label,
  icon,
}: {
  href?: string;
  onClick?(): void;
  label: string;
  icon: ReactNode;
}): ReactNode {
  const t = useTranslations("canvas.header");
  const looks = { size: "xs", variant: "default", leftSection: icon };
  if (onClick) {
    return (
      <Button onClick={onClick} {...looks}>
        {label}
      </Button>
    );
  }
  return href ? (
    <Button component={Link} href={href} {...looks}>
      {label}
    </Button>
  ) : (
    <Tooltip label={t("saveFirst")}>
      <Button data-disabled aria-disabled {...looks}>
        {label}
      </Button>
    </Tooltip>
  );
}

export function Header({ audience, saving, onDiscard }: HeaderProps): ReactNode {
  const audienceId = audience?.id;
  const t = useTranslations("canvas.header");
  const [discarding, setDiscarding] = useState(false);
  const [sending, setSending] = useState(false);
  const can = useCan();
  const canSave = can("audiences:write");
  const { draft, dirty, nameError } = saving;
  const isSaved = audienceId !== undefined && !dirty;
  const title = draft.name.trim() || t("untitled");
  const state = dirty
    ? t(saving.draftKept ? "draft" : "draftNotKept")
    : isSaved && t("saved", { version: draft.expectedVersion });

  return (
    <div className={classes.header}>
      <DocumentTitle title={title} />
      <VisuallyHidden component="h1">{title}</VisuallyHidden>
      <Anchor component={Link} href="/audiences" c="dimmed" size="sm">
        {t("audiences")}
      </Anchor>
      <Text c="dimmed" aria-hidden>
        /
      </Text>
      <TextInput
        ref={saving.nameInput}
        size="xs"
        classNames={{ input: classes.name }}
        maxLength={200}
        aria-label={t("name")}
        placeholder={t("namePlaceholder")}
        error={nameError !== undefined}
        value={draft.name}
        onChange={(event) => saving.setName(event.target.value)}
        onKeyDown={(event) =>
          event.key === "Enter" && !event.nativeEvent.isComposing && saving.save()
        }
      />
      <Text
        size="xs"
        c={nameError ? "var(--mantine-color-error)" : "dimmed"}
        flex={1}
        truncate
        role="status"
      >
        {nameError ?? (canSave ? state : t("cannotSave"))}
      </Text>
      {audienceId && (
        <NextStep
          href={`/audiences/${audienceId}/details`}
          label={t("history")}
          icon={<IconHistory size={15} />}
        />
      )}
      <NextStep
        href={isSaved ? `/reports?audience=${audienceId}` : undefined}
        label={t("report")}
        icon={<IconChartBar size={15} />}
      />
      {can("packages:write") && (
        <>
          <NextStep
            href={isSaved ? `/packages?audience=${audienceId}&new` : undefined}
            label={t("package")}
            icon={<IconPackage size={15} />}
          />
          <NextStep
            onClick={isSaved ? () => setSending(true) : undefined}
            label={t("send")}
            icon={<IconSend size={15} />}
          />
        </>
      )}
      <Button
        size="xs"
        px="lg"
        loading={saving.pending}
        disabled={isSaved || !canSave || !!audience?.lock}
        onClick={saving.save}
      >
        {t("save")}
      </Button>
      <MoreMenu label={t("more")}>
        <Menu.Item
          leftSection={<IconCopy size={15} />}
          disabled={audienceId === undefined || !canSave}
          onClick={saving.saveCopy}
        >
          {t("saveCopy")}
        </Menu.Item>
        <Menu.Item
          leftSection={<IconArrowBackUp size={15} />}
          disabled={!dirty}
          onClick={() => setDiscarding(true)}
        >
          {t("discard")}
        </Menu.Item>
      </MoreMenu>
      {audience && (
        <LockNotice audience={audience} className={classes.lockNotice}>
          {canSave && (
            <Button size="compact-xs" variant="default" flex="none" onClick={saving.saveCopy}>
              {t("saveCopy")}
            </Button>
          )}
        </LockNotice>
      )}
      <ConflictDialog audienceId={audienceId} saving={saving} onDiscard={onDiscard} />
      <EffectsDialog saving={saving} />
      {sending && audienceId && (
        <SendAudienceDialog
          audience={{ id: audienceId, name: title }}
          onClose={() => setSending(false)}
        />
      )}
      {discarding && (
        <ConfirmDialog
          title={t("discard")}
          confirmLabel={t("discard")}
          onConfirm={onDiscard}
          onClose={() => setDiscarding(false)}
        >
          {t("discardWarning")}
        </ConfirmDialog>
      )}
    </div>
  );
}
