import { NativeSelect, type NativeSelectProps } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Lookups } from "@/server/shared/events";
import type { ColumnType } from "@/server/shared/origins";
import type { LookupColumn } from "@/server/shared/rule";
import { useTRPC } from "../../ui/trpc";

export function useLookups(): Lookups["lookups"] {
  return useQuery(useTRPC().events.lookups.queryOptions()).data?.lookups ?? [];
}

function nameOfColumn({ table, column }: LookupColumn): string {
  return `${table}.${column}`;
}

interface LookupSelectProps extends Omit<NativeSelectProps, "value" | "data" | "onChange"> {
  /** The label of the option that chooses no column. */
  none: string;
  value: LookupColumn | undefined;
  onChange(value: LookupColumn | undefined, type: ColumnType | undefined): void;
}

/** A choice of lookup column, hidden if there are none. A chosen column stays on offer even if it is gone. */
export function LookupSelect({ none, value, onChange, ...props }: LookupSelectProps): ReactNode {
  const columns = useLookups().flatMap(({ name: table, key, columns: own }) =>
    own
      .filter(({ name }) => name !== key)
      .map(({ name: column, type }) => ({ lookup: { table, column }, type })),
  );
  const names = new Set(
    [...columns.map(({ lookup }) => lookup), ...(value ? [value] : [])].map(nameOfColumn),
  );
  if (names.size === 0) return null;
  return (
    <NativeSelect
      size="xs"
      {...props}
      data={[{ value: "", label: none }, ...names]}
      value={value ? nameOfColumn(value) : ""}
      onChange={({ currentTarget }) => {
        const chosen = columns.find(({ lookup }) => nameOfColumn(lookup) === currentTarget.value);
        onChange(chosen?.lookup, chosen?.type);
      }}
    />
  );
}
