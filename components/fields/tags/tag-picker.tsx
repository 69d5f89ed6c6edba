import { SegmentedControl } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import type { ConditionOf } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { combinationIn, DimensionFields } from "./dimension-fields";
import { GuardedValuePicker } from "./guarded-value-picker";
import { useIsGuarded } from "./personal";
import { RangePicker } from "./range-picker";
import { ValuePicker } from "./value-picker";

type OnTag = ConditionOf<"tag" | "range" | "has">;

export interface TagPickerProps {
  tag: Tag;
  condition: OnTag;
  onChange(condition: OnTag, mergeKey?: string): void;
}

/** The choice of values, a range or any value, with the picker that fits. */
function ValueFields({
  tag,
  combination,
  condition,
  onChange,
}: TagPickerProps & { combination: string[] }): ReactNode {
  const t = useTranslations("tagFields");
  // Each mode's condition is remembered, so that switching modes and back loses nothing.
  const setAside = useRef<Partial<Record<OnTag["type"], OnTag>>>({});
  const Picker = useIsGuarded(tag) ? GuardedValuePicker : ValuePicker;

  function switchMode(type: OnTag["type"]): void {
    setAside.current[condition.type] = condition;
    const common = { id: condition.id, tag: condition.tag, dimensions: condition.dimensions };
    onChange({
      ...(setAside.current[type] ?? (type === "tag" ? { type, in: [] } : { type })),
      ...common,
    });
  }

  const modes =
    tag.kind === "number" || tag.kind === "date"
      ? (["range", "tag", "has"] as const)
      : (["tag", "has"] as const);
  return (
    <>
      <SegmentedControl<OnTag["type"]>
        size="xs"
        aria-label={t("mode")}
        value={condition.type}
        onChange={switchMode}
        data={modes.map((value) => ({ value, label: t(`modes.${value}`) }))}
      />
      {condition.type === "tag" && (
        <Picker
          tag={tag}
          combination={combination}
          chosen={condition.in}
          onChange={(values) => onChange({ ...condition, in: values })}
        />
      )}
      {condition.type === "range" && (
        <RangePicker tag={tag} combination={combination} range={condition} onChange={onChange} />
      )}
    </>
  );
}

/** A tag's dimensions come first, since its values differ from one combination to the next. */
export function TagPicker(props: TagPickerProps): ReactNode {
  const { tag, condition, onChange } = props;
  const combination = combinationIn(tag, condition.dimensions);
  return (
    <>
      <DimensionFields
        takesFocus
        tag={tag}
        value={condition.dimensions}
        onChange={(dimensions) => onChange({ ...condition, dimensions })}
      />
      {combination && <ValueFields {...props} combination={combination} />}
    </>
  );
}
