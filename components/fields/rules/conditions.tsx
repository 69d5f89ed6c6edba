import { Button, Group, SegmentedControl } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconPlus } from "@tabler/icons-react";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Hint } from "@/components/ui/text";
import type { RuleContent } from "@/server/shared/rule";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { ClauseRow } from "./clause-row";
import { blankClause, type ValueDraft } from "./draft";
import { RuleInWords } from "./rule-changes";

export function RuleCount({ rule }: { rule: RuleContent | undefined }): ReactNode {
  const t = useTranslations("rules.conditions");
  const { errorText } = useNotice();
  const current = JSON.stringify(rule ?? null);
  const [settled] = useDebouncedValue(current, 200);
  const { data, error } = useQuery(
    useTRPC().estimates.count.queryOptions(rule && settled === current ? { rule } : skipToken, {
      trpc: { abortOnUnmount: true },
    }),
  );
  return (
    <Hint size="sm" role="status" ml="auto" truncate>
      {error ? errorText(error) : data && t("holders", { count: data.count })}
    </Hint>
  );
}

interface ConditionsProps {
  draft: ValueDraft;
  /** The tag being defined, which cannot be its own input. */
  ownKey: string | undefined;
  onChange(draft: ValueDraft): void;
}

/** Edits a rule as one list of conditions, for forms that have no room for a canvas. */
export function Conditions({ draft, ownKey, onChange }: ConditionsProps): ReactNode {
  const t = useTranslations("rules.conditions");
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
