import { Badge } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { FormatRequest } from "@/server/shared/packages";
import type { Hashing } from "@/server/shared/presets";
import { useIdTypeName } from "../../ui/use-identifier-types";

type Shown = Pick<FormatRequest, "idType" | "columns"> & { hash?: Hashing | null };

/** Badges that describe a file's format. */
export function FormatBadges({ format: { idType, hash, columns } }: { format: Shown }): ReactNode {
  const t = useTranslations("packages");
  const nameOf = useIdTypeName();
  return (
    <>
      <Badge color="gray">{nameOf(idType)}</Badge>
      <Badge color="gray">{t(`forms.${hash ?? "none"}`)}</Badge>
      {columns.length > 0 && (
        <Badge color="gray" title={columns.join(", ")}>
          {t("columns", { count: columns.length })}
        </Badge>
      )}
    </>
  );
}
