import { Alert, NativeSelect, Stack, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";

const DROP = "drop";
const COLUMN = "column:";

interface LostColumnsProps {
  lost: string[];
  /** The origin's columns that the source does not read yet. */
  unused: string[];
  /** Whether the columns fill tags and identifiers, or are copied under their own names. */
  isMapped: boolean;
  /** `found` is unset for a column that is no longer to be loaded. */
  onSettle(lost: string, found: string | undefined): void;
}

/** Asks what became of each column that the source reads and its origin no longer has. */
export function LostColumns({ lost, unused, isMapped, onSettle }: LostColumnsProps): ReactNode {
  const t = useTranslations("sources.lost");
  if (lost.length === 0) return null;
  return (
    <Alert color="yellow" icon={<IconAlertTriangle size={18} />} title={t("title")}>
      <Stack gap="sm">
        <Text size="sm">{t(isMapped ? "mappedHint" : "copiedHint")}</Text>
        {lost.map((name) => (
          <NativeSelect
            key={name}
            maw={400}
            label={t("question", { name })}
            value=""
            data={[
              { value: "", label: t("choose"), disabled: true },
              ...unused.map((column) => ({
                value: COLUMN + column,
                label: t("renamed", { name: column }),
              })),
              { value: DROP, label: t("drop") },
            ]}
            onChange={({ currentTarget: { value } }) =>
              onSettle(name, value === DROP ? undefined : value.slice(COLUMN.length))
            }
          />
        ))}
      </Stack>
    </Alert>
  );
}
