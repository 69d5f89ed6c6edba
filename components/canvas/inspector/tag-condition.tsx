import { SegmentedControl, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import type { ConditionOf } from "@/server/shared/rule";
import type { Tag } from "@/server/shared/tags";
import { useFormat } from "../../ui/use-format";
import { useActions, useLibrary, useStatus } from "../editor-state";
import { setContent } from "../graph/edits";
import { RangePicker } from "./range-picker";
import { ValuePicker } from "./value-picker";

type OnTag = ConditionOf<"tag" | "range" | "has">;

interface TagPickerProps {
  tag: Tag;
  condition: OnTag;
  onChange(condition: OnTag, mergeKey?: string): void;
}

/** The choice of values, a range or any value, with the picker that fits. */
export function TagPicker({ tag, condition, onChange }: TagPickerProps): ReactNode {
  const t = useTranslations("canvas.inspector");
  // A look at another mode must not lose what was chosen in this one.
  const setAside = useRef<Partial<Record<OnTag["type"], OnTag>>>({});

  function switchMode(type: OnTag["type"]): void {
    setAside.current[condition.type] = condition;
    const common = { id: condition.id, tag: condition.tag, dimensions: condition.dimensions };
    onChange(
      setAside.current[type] ??
        (type === "tag" ? { type, ...common, in: [] } : { type, ...common }),
    );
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
        <ValuePicker
          tag={tag}
          chosen={condition.in}
          onChange={(values) => onChange({ ...condition, in: values })}
        />
      )}
      {condition.type === "range" && (
        <RangePicker tag={tag} range={condition} onChange={onChange} />
      )}
    </>
  );
}

export function TagCondition({ id, condition }: { id: string; condition: OnTag }): ReactNode {
  const t = useTranslations("canvas.inspector");
  const format = useFormat();
  const { edit } = useActions();
  const everyone = useStatus().answer?.everyone;
  const tag = useLibrary().findTag(condition.tag);
  if (!tag) {
    return null;
  }

  const change = (next: OnTag, mergeKey?: string): void =>
    edit((drawing) => setContent(drawing, id, next), mergeKey && `${id}:${mergeKey}`);

  return (
    <>
      {tag.description && (
        <Text size="xs" c="dimmed" mt={-8}>
          {tag.description}
        </Text>
      )}
      <TagPicker tag={tag} condition={condition} onChange={change} />
      {everyone !== undefined && (
        <Text size="xs" c="dimmed">
          {t("coverage", { users: tag.users, share: format.share(tag.users, everyone) })}
        </Text>
      )}
    </>
  );
}
