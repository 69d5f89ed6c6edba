import { Badge, Checkbox, Group, NativeSelect, Table, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { HASH_NAMES, hashSchema } from "@/server/shared/identifiers";
import type { IdentifierType } from "@/server/shared/tags";
import { Hint } from "../../ui/text";
import { type ColumnChoice, identifierTypeOf, type PlannedColumn } from "./choices";
import classes from "./imports.module.css";

const KINDS = ["choice", "multiple", "number", "date", "boolean"] as const;
const SHOWN_EXAMPLES = 4;

interface ColumnRowProps {
  column: PlannedColumn;
  /** Whether the users are found by this column's identifiers. */
  isMatched: boolean;
  mayBeTag: boolean;
  identifierTypes: IdentifierType[];
  onChange(change: Partial<ColumnChoice>): void;
}

export function ColumnRow({
  column,
  isMatched,
  mayBeTag,
  identifierTypes,
  onChange,
}: ColumnRowProps): ReactNode {
  const t = useTranslations("imports.columns");
  const kindName = useTranslations("tagFields.kinds");
  const { name, use, kind, isId, existing, likelyKind, cells } = column;
  const isTag = use === "tag";
  const holdsText =
    kind === "auto" ? likelyKind === "choice" : kind === "choice" || kind === "multiple";
  const identifiers = identifierTypes.map(({ key, name }) => ({
    value: `identifier:${key}` as const,
    label: name,
  }));
  const uses = isId
    ? [
        { value: "skip", label: t("onlyId") },
        { group: t("alsoIdentifier"), items: identifiers },
      ]
    : [
        ...(mayBeTag ? [{ value: "tag", label: t("tag") }] : []),
        { value: "skip", label: t("skip") },
        { group: t("identifier"), items: identifiers },
      ];

  return (
    <Table.Tr>
      <Table.Td>
        <Group gap="xs" wrap="nowrap">
          <Text
            size="sm"
            fw={500}
            title={name}
            c={use === "skip" && !isId ? "dimmed" : undefined}
            truncate
          >
            {name}
          </Text>
          {isId && <Badge flex="none">{t(isMatched ? "matchedBy" : "id")}</Badge>}
          {isTag && existing && (
            <Badge color="gray" flex="none">
              {t("existing")}
            </Badge>
          )}
        </Group>
      </Table.Td>
      <Table.Td>
        <Hint truncate>
          {[...new Set(cells.filter(Boolean))].slice(0, SHOWN_EXAMPLES).join(" · ")}
        </Hint>
      </Table.Td>
      <Table.Td>
        {isMatched ? (
          <Hint>{t("findsUser")}</Hint>
        ) : (
          <NativeSelect
            size="xs"
            aria-label={t("useOf", { name })}
            value={use}
            data={uses}
            onChange={({ currentTarget }) =>
              onChange({ use: currentTarget.value as ColumnChoice["use"] })
            }
          />
        )}
      </Table.Td>
      <Table.Td>
        {identifierTypeOf(column) && (
          <NativeSelect
            size="xs"
            aria-label={t("hashOf", { name })}
            value={column.hash}
            data={[
              { value: "raw", label: t("notHashed") },
              ...hashSchema.options.map((value) => ({
                value,
                label: t("hashed", { hash: HASH_NAMES[value] }),
              })),
            ]}
            onChange={({ currentTarget }) =>
              onChange({ hash: currentTarget.value as ColumnChoice["hash"] })
            }
          />
        )}
        {isTag && (
          <NativeSelect
            size="xs"
            aria-label={t("kindOf", { name })}
            disabled={existing !== null}
            value={kind}
            data={[
              { value: "auto", label: t("automatic", { kind: kindName(likelyKind) }) },
              ...KINDS.map((value) => ({ value, label: kindName(value) })),
            ]}
            onChange={({ currentTarget }) =>
              onChange({ kind: currentTarget.value as ColumnChoice["kind"] })
            }
          />
        )}
      </Table.Td>
      <Table.Td>
        {isTag && !existing && (holdsText || column.caseSensitive) && (
          <Checkbox
            className={classes.choice}
            size="xs"
            aria-label={t("caseOf", { name })}
            checked={column.caseSensitive}
            onChange={({ currentTarget }) => onChange({ caseSensitive: currentTarget.checked })}
          />
        )}
      </Table.Td>
    </Table.Tr>
  );
}
