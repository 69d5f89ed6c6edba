import { Badge, Button, Group, SimpleGrid, Stack, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Link } from "@/server/shared/packages";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { CodeBlock } from "../../ui/copy";
import { CopyField } from "../../ui/copy-field";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { useRefreshPackages } from "../use-refresh";
import { curlLine } from "./curl";
import { PullsDialog } from "./pulls-dialog";

function Addresses({
  link,
  url,
  withMore,
}: {
  link: Link;
  url: string;
  withMore: boolean;
}): ReactNode {
  const t = useTranslations("links");
  const { manifestUrl, changesUrl, userName, password } = link;
  const credentials = password ? `${userName}:${password}` : undefined;
  return (
    <>
      <CopyField label={t("address")} value={url} />
      {changesUrl && <CopyField label={t("changes")} value={changesUrl} />}
      {userName && password && (
        <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing={6}>
          <CopyField label={t("userName")} value={userName} />
          <CopyField label={t("password")} value={password} secret />
        </SimpleGrid>
      )}
      {url === manifestUrl && <Hint>{t("inParts")}</Hint>}
      {withMore && (
        <>
          {manifestUrl && <CopyField label={t("manifest")} value={manifestUrl} />}
          <CodeBlock code={curlLine(url, url.slice(url.lastIndexOf("/") + 1), credentials)} />
        </>
      )}
    </>
  );
}

export function LinkRow({ link, mayRevoke }: { link: Link; mayRevoke: boolean }): ReactNode {
  const t = useTranslations("links");
  const format = useFormat();
  const refresh = useRefreshPackages();
  const [open, setOpen] = useState<"revoke" | "resend" | "pulls">();
  const [withMore, setWithMore] = useState(false);
  const close = (): void => setOpen(undefined);
  const client = useTRPCClient();
  const { name, state, url, expiresAt, lastPulledAt, completedAt } = link;
  const isActive = state === "active";
  const facts = [
    isActive &&
      (expiresAt ? t("expires", { when: format.dateTime(expiresAt) }) : t("neverExpires")),
    t("pulls", { count: link.pulls }),
    completedAt
      ? t("completed", { when: format.relative(completedAt) })
      : lastPulledAt && t("lastPulled", { when: format.relative(lastPulledAt) }),
  ];
  const small = { size: "compact-xs", variant: "subtle" };
  return (
    <Stack gap={6} role="group" aria-label={name || t("unnamed")}>
      <Group gap={8}>
        <Text size="sm" fw={500} style={{ overflowWrap: "anywhere" }}>
          {name || t("unnamed")}
        </Text>
        <Badge color={isActive ? "teal" : "gray"}>{t(state)}</Badge>
        <Hint flex={1}>{facts.filter(Boolean).join(" · ")}</Hint>
        {url && (
          <Button {...small} aria-expanded={withMore} onClick={() => setWithMore(!withMore)}>
            {t("more")}
          </Button>
        )}
        <Button {...small} onClick={() => setOpen("pulls")}>
          {t("log.title")}
        </Button>
        {link.changesUrl && link.pulls > 0 && (
          <Button {...small} onClick={() => setOpen("resend")}>
            {t("resend")}
          </Button>
        )}
        {isActive && mayRevoke && (
          <Button {...small} color="red" onClick={() => setOpen("revoke")}>
            {t("revoke")}
          </Button>
        )}
      </Group>
      {url && <Addresses link={link} url={url} withMore={withMore} />}
      {open === "pulls" && (
        <PullsDialog
          link={link}
          onClose={() => {
            close();
            refresh();
          }}
        />
      )}
      {(open === "resend" || open === "revoke") && (
        <ConfirmDialog
          title={t(`${open}Title`)}
          confirmLabel={t(open)}
          onConfirm={() => client.links[open].mutate({ id: link.id }).then(refresh)}
          onClose={close}
        >
          {t(`${open}Warning`)}
        </ConfirmDialog>
      )}
    </Stack>
  );
}
