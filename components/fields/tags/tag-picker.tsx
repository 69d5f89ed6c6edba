import { NumberInput, SegmentedControl } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { asOfOf, type TagConditionNode, takesAsOf } from "@/server/shared/rule";
import type { ListedTag } from "@/server/shared/tags";
import { Hint } from "../../ui/text";
import { TextTestFields } from "../values/text-test";
import { AsOfField } from "./as-of-field";
import { combinationIn, DimensionFields } from "./dimension-fields";
import { GuardedValuePicker } from "./guarded-value-picker";
import { useIsGuarded } from "./personal";
import { RangePicker } from "./range-picker";
import { ValuePicker } from "./value-picker";

type OnTag = TagConditionNode;

const MODES = {
  choice: ["tag", "text", "has"],
  boolean: ["tag", "has"],
  number: ["range", "tag", "has"],
  date: ["range", "anniversary", "tag", "has"],
} as const;

/** What each mode starts with. */
const BLANKS = {
  tag: { type: "tag", in: [] as never[] },
  text: { type: "text", contains: "" },
  range: { type: "range" },
  anniversary: { type: "anniversary", withinDays: 14 },
  has: { type: "has" },
} as const;

export interface TagPickerProps {
  tag: ListedTag;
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
  const isGuarded = useIsGuarded(tag);
  const Picker = isGuarded ? GuardedValuePicker : ValuePicker;

  function switchMode(type: OnTag["type"]): void {
    setAside.current[condition.type] = condition;
    const common = { id: condition.id, tag: condition.tag, dimensions: condition.dimensions };
    const next = { ...(setAside.current[type] ?? BLANKS[type]), ...common };
    onChange(takesAsOf(next) ? { ...next, asOf: asOfOf(condition) } : next);
  }

  // Letter by letter, a test of text would spell out a personal value.
  const modes = MODES[tag.kind]
    .filter((mode) => mode !== "text" || !isGuarded || condition.type === mode)
    .filter((type) => !asOfOf(condition) || takesAsOf({ type }));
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
          asOf={condition.asOf}
          chosen={condition.in}
          onChange={(values) => onChange({ ...condition, in: values })}
        />
      )}
      {condition.type === "range" && (
        <RangePicker tag={tag} combination={combination} range={condition} onChange={onChange} />
      )}
      {condition.type === "range" && condition.asOf && <Hint>{t("asOf.chartHint")}</Hint>}
      {condition.type === "text" && (
        <TextTestFields<typeof condition> tests={condition} onChange={onChange} />
      )}
      {condition.type === "anniversary" && (
        <NumberInput
          size="xs"
          label={t("anniversary.label")}
          description={t("anniversary.note")}
          inputWrapperOrder={["label", "input", "description"]}
          min={0}
          max={366}
          clampBehavior="strict"
          allowDecimal={false}
          allowNegative={false}
          value={condition.withinDays}
          onChange={(withinDays) =>
            typeof withinDays === "number" && onChange({ ...condition, withinDays }, "days")
          }
        />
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
      {takesAsOf(condition) && (
        <AsOfField
          tag={tag}
          value={condition.asOf}
          onChange={(asOf) => onChange({ ...condition, asOf }, "asOf")}
        />
      )}
      {combination && <ValueFields {...props} combination={combination} />}
    </>
  );
}
