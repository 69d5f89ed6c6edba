import { Badge } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { FormatRequest } from "@/server/shared/packages";
import type { Hashing } from "@/server/shared/presets";
import { useIdTypeName } from "../../ui/use-identifier-types";

interface ShownId {
  idType: string;
  hash?: Hashing | null;
}

type Shown = ShownId & Pick<FormatRequest, "columns"> & { moreIds: readonly ShownId[] };

/** Badges that describe a file's format. */
export function FormatBadges({ format }: { format: Shown }): ReactNode {
  const { moreIds, columns } = format;
  const t = useTranslations("packages");
  const nameOf = useIdTypeName();
  const formOf = ({ hash }: ShownId): string => t(`forms.${hash ?? "none"}`);
  const labels =
    moreIds.length === 0
      ? [nameOf(format.idType), formOf(format)]
      : [format, ...moreIds].map((id) => `${nameOf(id.idType)} · ${formOf(id)}`);
  return (
    <>
      {labels.map((label) => (
        <Badge key={label} color="gray">
          {label}
        </Badge>
      ))}
      {columns.length > 0 && (
        <Badge color="gray" title={columns.join(", ")}>
          {t("columns", { count: columns.length })}
        </Badge>
      )}
    </>
  );
}
