import {
  Badge,
  Button,
  Divider,
  Group,
  Modal,
  NativeSelect,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { IconLink, IconTerminal2 } from "@tabler/icons-react";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type FormEvent, type ReactNode, useState } from "react";
import type { Link, Package } from "@/server/shared/packages";
import { ConfirmDialog } from "../ui/confirm-dialog";
import { CodeBlock, CopyIcon } from "../ui/copy";
import { ErrorState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { curlLine } from "./curl";
import { useMayExport } from "./use-may-export";

const LIFETIME_DAYS = [1, 7, 30, 90, 365];

function useRefreshThen(close: () => void): { onSuccess(): Promise<void> } {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return { onSuccess: () => queryClient.invalidateQueries(trpc.packages.pathFilter()).then(close) };
}

function LinkDialog({ packageId, onClose }: { packageId: string; onClose(): void }): ReactNode {
  const t = useTranslations("packages.links");
  const [name, setName] = useState("");
  const [days, setDays] = useState("7");
  const create = useMutation(
    useTRPC().packages.createLink.mutationOptions(useRefreshThen(onClose)),
  );

  function submit(event: FormEvent): void {
    event.preventDefault();
    create.mutate({ id: packageId, name, expiresInHours: Number(days) * 24 });
  }

  return (
    <Modal
      opened
      onClose={onClose}
      title={t("new")}
      closeButtonProps={{ "aria-label": t("close") }}
    >
      <Stack component="form" onSubmit={submit}>
        <Text size="sm">{t("warning")}</Text>
        <TextInput
          data-autofocus
          label={t("name")}
          placeholder={t("namePlaceholder")}
          maxLength={200}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <NativeSelect
          label={t("lifetime")}
          value={days}
          onChange={(event) => setDays(event.target.value)}
          data={LIFETIME_DAYS.map((count) => ({
            value: String(count),
            label: t("days", { count }),
          }))}
        />
        {create.error && <ErrorState error={create.error} />}
        <Button type="submit" ml="auto" loading={create.isPending}>
          {t("create")}
        </Button>
      </Stack>
    </Modal>
  );
}

function LinkRow({ link, item }: { link: Link; item: Package }): ReactNode {
  const t = useTranslations("packages.links");
  const format = useFormat();
  const [revoking, setRevoking] = useState(false);
  const [showsCurl, setShowsCurl] = useState(false);
  const revoke = useMutation(
    useTRPC().packages.revokeLink.mutationOptions(useRefreshThen(() => setRevoking(false))),
  );
  const isActive = link.state === "active";
  const facts = [
    isActive && t("expires", { when: format.dateTime(link.expiresAt) }),
    t("pulls", { count: link.pulls }),
    link.lastPulledAt && t("lastPulled", { when: format.relative(link.lastPulledAt) }),
  ];
  return (
    <Stack gap={6}>
      <Group gap={8}>
        <Text size="sm" fw={500}>
          {link.name || t("unnamed")}
        </Text>
        <Badge color={isActive ? "teal" : "gray"}>{t(link.state)}</Badge>
        <Text size="xs" c="dimmed">
          {facts.filter(Boolean).join(" · ")}
        </Text>
      </Group>
      {isActive && (
        <Group gap={6} wrap="nowrap">
          {link.url && (
            <>
              <TextInput
                flex={1}
                size="xs"
                readOnly
                aria-label={t("address")}
                value={link.url}
                onFocus={(event) => event.target.select()}
              />
              <CopyIcon text={link.url} label={t("copy")} />
              <Button
                size="xs"
                variant="default"
                leftSection={<IconTerminal2 size={15} />}
                aria-expanded={showsCurl}
                onClick={() => setShowsCurl(!showsCurl)}
              >
                curl
              </Button>
            </>
          )}
          <Button size="xs" variant="subtle" color="red" onClick={() => setRevoking(true)}>
            {t("revoke")}
          </Button>
        </Group>
      )}
      {link.url && showsCurl && <CodeBlock code={curlLine(link.url, item.fileName)} />}
      {revoking && (
        <ConfirmDialog
          title={t("revokeTitle")}
          confirmLabel={t("revoke")}
          pending={revoke.isPending}
          error={revoke.error}
          onConfirm={() => revoke.mutate({ id: item.id, linkId: link.id })}
          onClose={() => setRevoking(false)}
        >
          {t("revokeWarning")}
        </ConfirmDialog>
      )}
    </Stack>
  );
}

export function Links({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages.links");
  const [creating, setCreating] = useState(false);
  const mayExport = useMayExport();
  return (
    <>
      <Divider color="var(--line)" />
      {item.links.map((link) => (
        <LinkRow key={link.id} link={link} item={item} />
      ))}
      <Group gap="sm">
        <Button
          size="xs"
          variant="light"
          disabled={!mayExport(item)}
          leftSection={<IconLink size={15} />}
          onClick={() => setCreating(true)}
        >
          {t("new")}
        </Button>
        {item.links.length === 0 && (
          <Text size="xs" c="dimmed">
            {t("none")}
          </Text>
        )}
      </Group>
      {creating && <LinkDialog packageId={item.id} onClose={() => setCreating(false)} />}
    </>
  );
}
