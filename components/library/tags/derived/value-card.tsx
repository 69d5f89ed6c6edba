import { Card, Group, Stack, TextInput } from "@mantine/core";
import { IconArrowDown, IconArrowUp, IconTrash } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Tool } from "@/components/ui/tool";
import type { RuleContent } from "@/server/shared/rule";
import { Conditions, RuleCount } from "../../../fields/rules/conditions";
import type { ValueDraft } from "../../../fields/rules/draft";

interface ValueCardProps {
  draft: ValueDraft;
  position: number;
  total: number;
  ownKey: string | undefined;
  /** Who would get the value, earlier values considered. */
  holders: RuleContent | undefined;
  onChange(draft: ValueDraft): void;
  onMove(by: -1 | 1): void;
  onRemove(): void;
}

export function ValueCard(props: ValueCardProps): ReactNode {
  const { draft, position, total, onChange } = props;
  const t = useTranslations("tags.derived");
  const title = t("value", { position: position + 1 });
  return (
    <Card p="sm" role="group" aria-label={title} flex="none">
      <Stack gap="xs">
        <Group gap={4} wrap="nowrap">
          <TextInput
            w={260}
            flex="none"
            aria-label={title}
            placeholder={title}
            maxLength={200}
            value={draft.value}
            onChange={({ currentTarget }) => onChange({ ...draft, value: currentTarget.value })}
          />
          <RuleCount rule={props.holders} />
          <Tool
            label={t("up")}
            icon={IconArrowUp}
            disabled={position === 0}
            onClick={() => props.onMove(-1)}
          />
          <Tool
            label={t("down")}
            icon={IconArrowDown}
            disabled={position === total - 1}
            onClick={() => props.onMove(1)}
          />
          <Tool
            label={t("removeValue")}
            icon={IconTrash}
            disabled={total === 1}
            onClick={props.onRemove}
          />
        </Group>
        <Conditions draft={draft} ownKey={props.ownKey} onChange={onChange} />
      </Stack>
    </Card>
  );
}
