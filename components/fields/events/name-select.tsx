import { Select, type SelectProps } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { useEventNames } from "./use-event-names";

interface NameSelectProps extends Omit<SelectProps, "value" | "data" | "onChange"> {
  value: string | undefined;
  onChange(name: string): void;
}

/** A chosen name stays on offer, even if no event has had it yet. */
function NameSelect({
  names,
  value,
  onChange,
  ...props
}: NameSelectProps & { names: string[] }): ReactNode {
  const t = useTranslations("eventFields");
  return (
    <Select
      size="xs"
      searchable
      allowDeselect={false}
      limit={200}
      nothingFoundMessage={t("noMatch")}
      clearButtonProps={{ "aria-label": t("clear") }}
      {...props}
      data={value === undefined || names.includes(value) ? names : [value, ...names]}
      value={value ?? null}
      onChange={(name) => name !== null && onChange(name)}
    />
  );
}

export function EventSelect(props: NameSelectProps): ReactNode {
  return <NameSelect names={useEventNames().names} {...props} />;
}

interface PropertySelectProps extends NameSelectProps {
  event: string | undefined;
  /** Lists the properties that hold only numbers first. */
  wantsNumbers?: boolean;
}

export function PropertySelect({ event, wantsNumbers, ...props }: PropertySelectProps): ReactNode {
  const properties = useEventNames()
    .propertiesOf(event)
    .toSorted((left, right) => (wantsNumbers ? Number(right.numeric) - Number(left.numeric) : 0));
  return <NameSelect names={properties.map(({ name }) => name)} {...props} />;
}

/** A select that adds the chosen item to a list, and is empty again afterwards. */
export function AddingSelect({
  names,
  label,
  onAdd,
}: {
  names: string[];
  label: string;
  onAdd(name: string): void;
}): ReactNode {
  return (
    <NameSelect
      names={names}
      searchable={names.length > 8}
      aria-label={label}
      placeholder={label}
      value={undefined}
      onChange={onAdd}
    />
  );
}
