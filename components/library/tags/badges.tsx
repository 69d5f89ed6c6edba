import { Badge } from "@mantine/core";
import { IconEyeOff, IconLock } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import {
  BEHAVIOUR_SOURCE,
  FORMULA_SOURCE,
  type ListedTag,
  METRIC_SOURCE,
} from "@/server/shared/tags";

const WORKED_OUT = [BEHAVIOUR_SOURCE, FORMULA_SOURCE, METRIC_SOURCE] as const;

/** How the tag gets its values, unless they are loaded. */
export function originOf({
  derived,
  source,
}: ListedTag): "derived" | (typeof WORKED_OUT)[number] | undefined {
  return derived ? "derived" : WORKED_OUT.find((type) => type === source.type);
}

/** Badges for what is unusual about a tag. An ordinary tag has none. */
export function TagBadges({ tag }: { tag: ListedTag }): ReactNode {
  const t = useTranslations("tags");
  const tTagFields = useTranslations("tagFields");
  const origin = originOf(tag);
  return (
    <>
      {origin && <Badge flex="none">{t(`${origin}.badge`)}</Badge>}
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
