import { Checkbox, NativeSelect, Table } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { SourceKind } from "@/server/shared/sources";
import { foldName } from "@/server/shared/text";
import { useTRPC } from "../../../ui/trpc";
import { kindOf as kindOfTag } from "../../imports/choices";
import classes from "../../imports/imports.module.css";
import { isListed, kindOf, type Mapping, withKind, withListed } from "./mapping";

const KINDS = ["choice", "multiple", "number", "date", "boolean"] as const;

export interface MappingProps {
  mapping: Mapping;
  onChange(mapping: Mapping): void;
}

interface TagCellsProps extends MappingProps {
  tag: string;
  /** What the column's type gives; null when the values decide. */
  typed: SourceKind | null;
}

/** The two cells of a row that choose a tag's kind, and whether letter case matters. */
export function TagCells({ tag, typed, mapping, onChange }: TagCellsProps): ReactNode {
  const t = useTranslations();
  const tags = useQuery(useTRPC().tags.list.queryOptions()).data?.tags;
  const existing = tags?.find(({ key }) => foldName(key) === foldName(tag));
  const automatic = existing && typed !== "multiple" ? kindOfTag(existing) : typed;
  const declared = kindOf(mapping, tag);
  const holdsText = ["choice", "multiple"].includes(declared ?? automatic ?? "choice");
  return (
    <>
      <Table.Td>
        <NativeSelect
          size="xs"
          aria-label={t("imports.columns.kindOf", { name: tag })}
          value={declared ?? ""}
          data={[
            {
              value: "",
              label: automatic
                ? t("imports.columns.automatic", { kind: t(`tagFields.kinds.${automatic}`) })
                : t("sources.columns.automatic"),
            },
            ...KINDS.map((value) => ({ value, label: t(`tagFields.kinds.${value}`) })),
          ]}
          onChange={({ currentTarget }) =>
            onChange(
              withKind(
                mapping,
                tag,
                KINDS.find((kind) => kind === currentTarget.value),
              ),
            )
          }
        />
      </Table.Td>
      <Table.Td>
        {holdsText && (
          <Checkbox
            className={classes.choice}
            size="xs"
            aria-label={t("imports.columns.caseOf", { name: tag })}
            checked={isListed(mapping, "caseSensitive", tag)}
            onChange={({ currentTarget }) =>
              onChange(withListed(mapping, "caseSensitive", tag, currentTarget.checked))
            }
          />
        )}
      </Table.Td>
    </>
  );
}
