import { Group, NativeSelect, TextInput } from "@mantine/core";
import { IconCalendar, IconHistory } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Bound, Bounds } from "@/server/shared/rule";
import { Tool } from "../../ui/tool";
import { exactNumber } from "./values";

type Comparison = keyof Bounds;

const SIDES = { lower: ["gte", "gt"], upper: ["lte", "lt"] } as const;
const MOST_DAYS = 36_500;

interface LimitProps<Range extends Bounds> {
  range: Range;
  side: keyof typeof SIDES;
  isDate: boolean;
  /** For a limit that can be compared in one way only. */
  only?: Comparison;
  label?: string;
  placeholder?: string;
  takesFocus?: boolean;
  onChange(range: Range, mergeKey?: string): void;
}

/** One end of a range of numbers or dates. */
export function Limit<Range extends Bounds>(props: LimitProps<Range>): ReactNode {
  const { range, side, isDate, only, onChange } = props;
  const t = useTranslations("valueFields.range");
  const [inclusive, strict] = SIDES[side];
  // An empty limit is left out of the rule, so its comparison and its relative mode are kept here.
  const [emptyComparison, setEmptyComparison] = useState<Comparison>(only ?? inclusive);
  const [emptyRelative, setEmptyRelative] = useState(false);
  const used = SIDES[side].find((candidate) => range[candidate] !== undefined);
  const comparison = used ?? emptyComparison;
  const bound: Bound | undefined = range[comparison];
  const relative = bound === undefined ? emptyRelative : typeof bound === "object";
  // A date field would show a time of day, which the API accepts, as if nothing were set.
  const fitsCalendar = isDate && !(typeof bound === "string" && bound.includes(":"));

  function set(next: Comparison, value: Bound | undefined, nextRelative = relative): void {
    setEmptyComparison(next);
    setEmptyRelative(nextRelative);
    onChange({ ...range, [inclusive]: undefined, [strict]: undefined, [next]: value }, side);
  }

  function read(text: string): Bound | undefined {
    if (text === "") {
      return undefined;
    }
    if (relative) {
      return { daysAgo: Math.max(-MOST_DAYS, Math.min(MOST_DAYS, Math.trunc(Number(text)))) };
    }
    return isDate ? text : exactNumber(text);
  }

  return (
    <Group gap={4} wrap="nowrap">
      <NativeSelect
        size="xs"
        w={116}
        flex="none"
        aria-label={t(`${side}Comparison`)}
        value={comparison}
        onChange={(event) => set(event.target.value as Comparison, bound)}
        data={(only ? [only] : SIDES[side]).map((value) => ({
          value,
          label: t(`${isDate ? "date" : "number"}.${value}`),
        }))}
      />
      <TextInput
        size="xs"
        flex={1}
        miw={0}
        maxLength={100}
        type={relative ? "number" : fitsCalendar ? "date" : "text"}
        inputMode={isDate ? undefined : "decimal"}
        data-autofocus={props.takesFocus || undefined}
        aria-label={props.label ?? t(side)}
        placeholder={props.placeholder ?? t("noLimit")}
        rightSection={relative && t("daysAgo")}
        rightSectionWidth={relative ? 58 : undefined}
        rightSectionProps={{ style: { fontSize: 11 } }}
        value={typeof bound === "object" ? bound.daysAgo : (bound ?? "")}
        onChange={(event) => set(comparison, read(event.target.value.trim()))}
      />
      {isDate && (
        <Tool
          label={t(relative ? "useFixed" : "useRelative")}
          icon={relative ? IconCalendar : IconHistory}
          onClick={() => set(comparison, undefined, !relative)}
        />
      )}
    </Group>
  );
}
