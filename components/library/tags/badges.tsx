import { Badge } from "@mantine/core";
import { IconEyeOff, IconLock } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { BEHAVIOUR_SOURCE, type ListedTag } from "@/server/shared/tags";

/** Badges for what is unusual about a tag. An ordinary tag has none. */
export function TagBadges({ tag }: { tag: ListedTag }): ReactNode {
  const t = useTranslations("tags");
  const tTagFields = useTranslations("tagFields");
  return (
    <>
      {tag.derived && <Badge flex="none">{t("derived.badge")}</Badge>}
      {tag.source.type === BEHAVIOUR_SOURCE && <Badge flex="none">{t("behaviour.badge")}</Badge>}
      {tag.state !== "active" && (
        <Badge color="gray" flex="none">
          {t(`states.${tag.state}`)}
        </Badge>
      )}
      {tag.restricted && (
        <Badge color="gray" flex="none" leftSection={<IconLock size={11} />}>
          {t("restricted")}
        </Badge>
      )}
      {tag.personal && (
        <Badge color="gray" flex="none" leftSection={<IconEyeOff size={11} />}>
          {tTagFields("personal.badge")}
        </Badge>
      )}
    </>
  );
}
