import { Badge } from "@mantine/core";
import { IconLock } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";

export function AudienceBadges({ audience }: { audience: AudienceSummary }): ReactNode {
  const t = useTranslations("audiences");
  return (
    <>
      {audience.lock && (
        <Badge color="yellow" leftSection={<IconLock size={12} />}>
          {t("lock.locked")}
        </Badge>
      )}
      {audience.archivedAt && <Badge color="yellow">{t("archived")}</Badge>}
      {audience.kind === "list" && (
        <Badge>{t(audience.deliveryId ? "kinds.arm" : "kinds.list")}</Badge>
      )}
      {audience.groupId && <Badge>{t("kinds.place")}</Badge>}
      {audience.labels.map((label) => (
        <Badge key={label} color="gray">
          {label}
        </Badge>
      ))}
    </>
  );
}
