import { Select, type SelectProps } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type Tag, type TagState, tagStateSchema } from "@/server/shared/tags";
import { useTRPC } from "../../ui/trpc";

const NO_OWNER = "nobody";

interface FieldProps<Value> extends Pick<SelectProps, "placeholder"> {
  value: Value | undefined;
  onChange(value: Value): void;
}

/** `current` stays a choice even if that account has been deactivated. */
export function OwnerField({
  value,
  onChange,
  current,
  placeholder,
}: FieldProps<string | null> & { current?: Tag["owner"] }): ReactNode {
  const t = useTranslations("tags");
  const active = useQuery(useTRPC().tags.owners.queryOptions()).data ?? [];
  const owners =
    current && !active.some(({ id }) => id === current.id) ? [current, ...active] : active;
  return (
    <Select
      label={t("owner")}
      placeholder={placeholder}
      allowDeselect={false}
      data={[
        { value: NO_OWNER, label: t("noOwner") },
        ...owners.map(({ id, name }) => ({ value: id, label: name })),
      ]}
      value={value === null ? NO_OWNER : (value ?? null)}
      onChange={(id) => onChange(id === NO_OWNER ? null : id)}
    />
  );
}

export function StateField({ value, onChange, placeholder }: FieldProps<TagState>): ReactNode {
  const t = useTranslations("tags");
  return (
    <Select
      label={t("state")}
      description={value && t(`stateHints.${value}`)}
      inputWrapperOrder={["label", "input", "description"]}
      placeholder={placeholder}
      allowDeselect={false}
      data={tagStateSchema.options.map((state) => ({ value: state, label: t(`states.${state}`) }))}
      value={value ?? null}
      onChange={(state) => onChange(tagStateSchema.parse(state))}
    />
  );
}
