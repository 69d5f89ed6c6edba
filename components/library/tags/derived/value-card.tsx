import {
  ActionIcon,
  Box,
  Button,
  Card,
  Group,
  SegmentedControl,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconArrowDown, IconArrowUp, IconPlus, IconTrash } from "@tabler/icons-react";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { RuleContent } from "@/server/shared/rule";
import { ClauseRow } from "../../../fields/rules/clause-row";
import { blankClause, type ValueDraft } from "../../../fields/rules/draft";
import { RuleChanges } from "../../../fields/rules/rule-changes";
import classes from "../../../ui/changes.module.css";
import { useTRPC } from "../../../ui/trpc";
import { useNotice } from "../../../ui/use-notice";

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

export function RuleInWords({ rule }: { rule: RuleContent }): ReactNode {
  return (
    <Box component="ul" m={0} p={0} className={classes.unmarked}>
      <RuleChanges before={rule} after={rule} />
    </Box>
  );
}

export function LiveCount({ rule }: { rule: RuleContent | undefined }): ReactNode {
  const t = useTranslations("tags.derived");
  const { errorText } = useNotice();
  const current = JSON.stringify(rule ?? null);
  const [settled] = useDebouncedValue(current, 200);
  const { data, error } = useQuery(
    useTRPC().estimates.count.queryOptions(rule && settled === current ? { rule } : skipToken, {
      trpc: { abortOnUnmount: true },
    }),
  );
  return (
    <Text size="sm" c="dimmed" role="status" ml="auto" truncate>
      {error ? errorText(error) : data && t("holders", { count: data.count })}
    </Text>
  );
}

export function Conditions({
  draft,
  ownKey,
  onChange,
}: Pick<ValueCardProps, "draft" | "ownKey" | "onChange">): ReactNode {
  const t = useTranslations("tags.derived");
  const { clauses, kept } = draft;
  return kept ? (
    <>
      <RuleInWords rule={kept} />
      <Button
        variant="default"
        size="xs"
        mr="auto"
        onClick={() => onChange({ ...draft, kept: undefined })}
      >
        {t("replaceRule")}
      </Button>
    </>
  ) : (
    <>
      {clauses.map((clause, index) => (
        <ClauseRow
          key={clause.id}
          clause={clause}
          ownKey={ownKey}
          onChange={(next) => onChange({ ...draft, clauses: clauses.with(index, next) })}
          onRemove={
            clauses.length > 1
              ? () => onChange({ ...draft, clauses: clauses.toSpliced(index, 1) })
              : undefined
          }
        />
      ))}
      <Group gap="xs">
        <Button
          variant="subtle"
          size="compact-xs"
          leftSection={<IconPlus size={14} />}
          onClick={() => onChange({ ...draft, clauses: [...clauses, blankClause()] })}
        >
          {t("addCondition")}
        </Button>
        {clauses.length > 1 && (
          <SegmentedControl<ValueDraft["joiner"]>
            size="xs"
            aria-label={t("joiner")}
            data={(["and", "or"] as const).map((value) => ({ value, label: t(value) }))}
            value={draft.joiner}
            onChange={(joiner) => onChange({ ...draft, joiner })}
          />
        )}
      </Group>
    </>
  );
}

export function ValueCard(props: ValueCardProps): ReactNode {
  const { draft, position, total, onChange } = props;
  const t = useTranslations("tags.derived");
  const title = t("value", { position: position + 1 });
  const tool = { variant: "subtle", color: "gray" };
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
          <LiveCount rule={props.holders} />
          <ActionIcon
            {...tool}
            aria-label={t("up")}
            disabled={position === 0}
            onClick={() => props.onMove(-1)}
          >
            <IconArrowUp size={16} />
          </ActionIcon>
          <ActionIcon
            {...tool}
            aria-label={t("down")}
            disabled={position === total - 1}
            onClick={() => props.onMove(1)}
          >
            <IconArrowDown size={16} />
          </ActionIcon>
          <ActionIcon
            {...tool}
            aria-label={t("removeValue")}
            disabled={total === 1}
            onClick={props.onRemove}
          >
            <IconTrash size={16} />
          </ActionIcon>
        </Group>
        <Conditions draft={draft} ownKey={props.ownKey} onChange={onChange} />
      </Stack>
    </Card>
  );
}
