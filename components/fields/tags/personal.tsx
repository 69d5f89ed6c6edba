import { Select, type SelectProps } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Tag } from "@/server/shared/tags";
import { Hint } from "../../ui/text";
import { useCan } from "../../ui/visitor";

const MARKS = { automatic: null, yes: true, no: false } as const;
const CHOICES = ["automatic", "yes", "no"] as const;

interface PersonalFieldProps extends Omit<SelectProps, "value" | "onChange"> {
  /** Undefined shows the placeholder. */
  value: boolean | null | undefined;
  /** Whether it currently counts as personal, which is shown beside the automatic choice. */
  personal?: boolean;
  onChange(mark: boolean | null): void;
}

/** Chooses whether a tag or an event's property is personal data. */
export function PersonalField({
  value,
  personal,
  onChange,
  ...rest
}: PersonalFieldProps): ReactNode {
  const t = useTranslations("tagFields.personal");
  const judged = value === null && personal !== undefined && (personal ? "judgedYes" : "judgedNo");
  return (
    <Select
      {...rest}
      allowDeselect={false}
      data={CHOICES.map((choice) => ({
        value: choice,
        label: t(choice === "automatic" && judged ? judged : choice),
      }))}
      value={CHOICES.find((choice) => MARKS[choice] === value) ?? null}
      onChange={(choice) => onChange(MARKS[choice as keyof typeof MARKS])}
    />
  );
}

/** Whether the tag's values are kept from the visitor. */
export function useIsGuarded(tag: Tag): boolean {
  return !useCan()("identifiers:read") && "personal" in tag && tag.personal === true;
}

export function GuardedNote(): ReactNode {
  const t = useTranslations("tagFields.personal");
  return <Hint>{t("guarded")}</Hint>;
}
