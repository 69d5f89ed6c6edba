import { Alert, Button, Group, Text } from "@mantine/core";
import { IconLock, IconLockOpen } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type AudienceSummary, mayLock } from "@/server/shared/audiences";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { useTRPC } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { useVisitor } from "../../ui/visitor";

/** Shown only to those who may use it. */
export function LockButton({ audience }: { audience: AudienceSummary }): ReactNode {
  const t = useTranslations("audiences.lock");
  const { id: accountId, scopes } = useVisitor();
  const { audiences } = useTRPC();
  const refresh = useRefreshAudiences();
  const { showError, showSuccess } = useNotice();
  const { mutate, isPending } = useMutation(
    (audience.lock ? audiences.unlock : audiences.lock).mutationOptions({
      onSuccess({ name, lock }) {
        showSuccess(t(lock ? "lockedNotice" : "unlockedNotice", { name }));
        refresh();
      },
      onError: showError,
    }),
  );
  if (!scopes.includes("audiences:write") || !mayLock({ accountId, scopes }, audience.owner?.id)) {
    return null;
  }
  return (
    <Button
      variant="default"
      leftSection={audience.lock ? <IconLockOpen size={16} /> : <IconLock size={16} />}
      loading={isPending}
      onClick={() => mutate({ audience: audience.id })}
    >
      {t(audience.lock ? "unlock" : "lock")}
    </Button>
  );
}

interface LockNoticeProps {
  audience: AudienceSummary;
  className?: string;
  /** What can be done instead. */
  children?: ReactNode;
}

/** Says why the audience cannot be changed, if its own lock or another audience's prevents that. */
export function LockNotice({ audience, className, children }: LockNoticeProps): ReactNode {
  const t = useTranslations("audiences.lock");
  const format = useFormat();
  const { lock, owner, usedByLocked } = audience;
  if (!lock && usedByLocked.length === 0) return null;
  const names = usedByLocked.map(({ name }) => `“${name}”`).join(", ");
  return (
    <Alert role="note" color="yellow" py={8} icon={<IconLock size={18} />} className={className}>
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm">
          {lock
            ? t(owner ? "explained" : "explainedWithoutOwner", {
                author: lock.by,
                date: format.date(lock.at),
                owner: owner?.name ?? "",
              })
            : t("underLock", { count: usedByLocked.length, names })}
        </Text>
        {children}
      </Group>
    </Alert>
  );
}
