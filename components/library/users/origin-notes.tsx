import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { UserPart } from "@/server/shared/users";
import { Hint } from "../../ui/text";
import { originsOfIdentifier, originsOfTag, shortId } from "./merging/origins";
import { useUserValues } from "./use-user-values";

const MOST_NAMED = 5;

function useIdList(): (ids: readonly string[]) => string {
  const t = useTranslations("users");
  const list = new Intl.ListFormat(useLocale(), { style: "narrow" });
  return (ids) => {
    const named = list.format(ids.slice(0, MOST_NAMED).map(shortId));
    const count = ids.length - MOST_NAMED;
    return count > 0 ? `${named} ${t("more", { count })}` : named;
  };
}

interface TagOriginsProps {
  tag: UserPart["tags"][number];
  parts: UserPart[];
}

export function TagOrigins({ tag, parts }: TagOriginsProps): ReactNode {
  const t = useTranslations("users.origins");
  const listIds = useIdList();
  const valuesOf = useUserValues();
  const { kept, lost } = originsOfTag(tag, parts);
  const lines = [
    ...kept.map(({ held, ids }) =>
      held.total === tag.total
        ? t("from", { ids: listIds(ids) })
        : t("someFrom", { ids: listIds(ids), values: valuesOf(held, MOST_NAMED) }),
    ),
    ...lost.map(({ held, ids }) =>
      t("lost", { ids: listIds(ids), values: valuesOf(held, MOST_NAMED) }),
    ),
  ];
  return lines.map((line) => <Hint key={line}>{line}</Hint>);
}

interface IdentifierOriginsProps {
  type: string;
  value: string;
  parts: UserPart[];
}

export function IdentifierOrigins({ type, value, parts }: IdentifierOriginsProps): ReactNode {
  const t = useTranslations("users.origins");
  const listIds = useIdList();
  const ids = originsOfIdentifier(type, value, parts);
  return ids.length > 0 && <Hint mb={6}>{t("from", { ids: listIds(ids) })}</Hint>;
}
