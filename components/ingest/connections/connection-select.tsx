import { Button, Group, NativeSelect } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { ConnectionType } from "@/server/shared/connections";
import { useTRPC } from "../../ui/trpc";
import { ConnectionDialog } from "./connection-dialog";

interface ConnectionSelectProps {
  label?: string;
  types: readonly [ConnectionType, ...ConnectionType[]];
  /** An ID, or empty. */
  value: string;
  onChange(id: string): void;
}

/** Chooses a connection, or adds one on the spot. */
export function ConnectionSelect({
  label,
  types,
  value,
  onChange,
}: ConnectionSelectProps): ReactNode {
  const t = useTranslations("connections");
  const [isAdding, setIsAdding] = useState(false);
  const all = useQuery(useTRPC().connections.list.queryOptions()).data?.connections ?? [];
  const fitting = all.filter(({ settings }) => types.includes(settings.type));
  return (
    <Group gap="xs" align="flex-end" wrap="nowrap">
      <NativeSelect
        flex={1}
        label={label ?? t("connection")}
        value={value}
        data={[
          { value: "", label: t(fitting.length === 0 ? "noneYet" : "choose"), disabled: true },
          ...fitting.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        onChange={({ currentTarget }) => onChange(currentTarget.value)}
      />
      <Button
        variant="default"
        flex="none"
        leftSection={<IconPlus size={16} />}
        onClick={() => setIsAdding(true)}
      >
        {t("add")}
      </Button>
      {isAdding && (
        <ConnectionDialog
          types={types}
          onSaved={({ id }) => onChange(id)}
          onClose={() => setIsAdding(false)}
        />
      )}
    </Group>
  );
}
