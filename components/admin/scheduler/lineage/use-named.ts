import { useTranslations } from "next-intl";
import { IDENTITY_TASK } from "@/server/shared/identity";

/** Translates the name of a node or task that is Corral's own. People named all the others. */
export function useNamed(): <Named extends { id: string; name: string }>(named: Named) => Named {
  const t = useTranslations("lineage");
  return (named) => (named.id === IDENTITY_TASK.id ? { ...named, name: t("identityName") } : named);
}
