import { Group, NativeSelect, Radio, Select, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { isDrift, isLoadAge, type QualityRule, type QualityTarget } from "@/server/shared/quality";
import { toTiming, toTimingDraft } from "../../fields/timing/timing-draft";
import { TimingFields } from "../../fields/timing/timing-fields";
import { Disclosure } from "../../ui/disclosure";
import { FormDialog } from "../../ui/form-dialog";
import { ErrorState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { useCan } from "../../ui/visitor";
import { TEST_TYPES, type TestDraft, toTest, toTestDraft } from "./test-draft";
import { TestFields } from "./test-fields";
import { useRuleWords } from "./use-rule-words";

/** From a choice such as `tag:city`. */
function toTarget(choice: string): QualityTarget {
  const name = choice.slice(choice.indexOf(":") + 1);
  return choice.startsWith("tag:") ? { tag: name } : { source: name };
}

export function RuleDialog({ rule, onClose }: { rule?: QualityRule; onClose(): void }): ReactNode {
  const t = useTranslations("quality");
  const trpc = useTRPC();
  const client = useTRPCClient();
  const refresh = useRefresh("quality");
  const words = useRuleWords();
  const can = useCan();
  const [choice, setChoice] = useState(rule ? `${rule.subject.type}:${rule.subject.name}` : null);
  const [draft, setDraft] = useState(() => toTestDraft(rule?.test));
  const [name, setName] = useState(rule?.name ?? "");
  const [action, setAction] = useState(rule?.action ?? "warn");
  const [timing, setTiming] = useState(() =>
    toTimingDraft({ cron: rule?.cron ?? null, onChange: false }),
  );

  const target = toTarget(choice ?? "");
  const isTag = target.tag !== undefined;
  const tags =
    useQuery(trpc.tags.list.queryOptions(undefined, { enabled: !rule })).data?.tags ?? [];
  const sources =
    useQuery(trpc.sources.list.queryOptions(undefined, { enabled: can("sources:write") })).data
      ?.sources ?? [];
  const outline = useQuery(
    trpc.quality.columns.queryOptions(target, { enabled: !!choice && !rule?.isBuiltIn }),
  );
  const test = toTest(draft, isTag);
  const isScheduled = draft.type !== "volume" && draft.type !== "distribution";
  const cron = isScheduled ? toTiming(timing)?.cron : null;
  const mayBlock = !test || !isLoadAge(test);
  const chosenAction = mayBlock ? action : "warn";

  async function save(): Promise<void> {
    if (!test) return;
    const enabled = rule?.enabled ?? true;
    const settings = { name, test, action: chosenAction, enabled, cron: cron ?? null };
    if (rule) {
      await client.quality.update.mutate({
        id: rule.id,
        expectedUpdatedAt: rule.updatedAt,
        ...settings,
      });
    } else {
      const created = await client.quality.create.mutate({ ...target, ...settings });
      const isLoaded = isTag || sources.some((own) => own.name === target.source && own.loadedAt);
      // The rule is saved either way, and its row offers the check again.
      if (isLoaded && !isDrift(created.test))
        await client.quality.check.mutate({ id: created.id }).catch(() => {});
    }
    await refresh().then(onClose);
  }

  const change = (fields: Partial<TestDraft>): void => setDraft({ ...draft, ...fields });
  const choices = [
    {
      group: t("subjects.source"),
      items: sources.map((own) => ({ value: `source:${own.name}`, label: own.name })),
    },
    {
      group: t("subjects.tag"),
      items: tags
        .filter(({ derived }) => !derived)
        .map(({ key }) => ({ value: `tag:${key}`, label: key })),
    },
  ];

  return (
    <FormDialog
      size={600}
      title={rule ? t("dialog.edit", { name: words.subject(rule.subject) }) : t("add")}
      submitLabel={t("dialog.save")}
      disabled={!choice || !test || cron === undefined}
      onSubmit={save}
      onClose={onClose}
    >
      {!rule && (
        <Select
          label={t("rules.subject")}
          searchable
          limit={200}
          allowDeselect={false}
          data={choices}
          value={choice}
          onChange={(chosen) => {
            setChoice(chosen);
            change({ column: "", columns: [] });
          }}
        />
      )}
      <NativeSelect
        label={t("rules.test")}
        description={t(`hints.${draft.type}`)}
        inputWrapperOrder={["label", "input", "description"]}
        disabled={rule?.isBuiltIn}
        data={TEST_TYPES.map((type) => ({ value: type, label: t(`types.${type}`) }))}
        value={draft.type}
        onChange={({ currentTarget }) =>
          change({ type: currentTarget.value as TestDraft["type"], column: "" })
        }
      />
      {outline.error && <ErrorState error={outline.error} />}
      {choice && (
        <TestFields
          draft={draft}
          isTag={isTag}
          columns={outline.data?.columns ?? []}
          lookups={sources.flatMap(({ mapping }) =>
            mapping.type === "lookup" ? mapping.table : [],
          )}
          onChange={change}
        />
      )}
      <Radio.Group
        label={t("rules.action")}
        value={chosenAction}
        onChange={(own) => setAction(own as typeof action)}
      >
        <Group mt={6} gap="xl">
          <Radio value="warn" label={t("dialog.warn")} />
          <Radio value="block" label={t("dialog.block")} disabled={!mayBlock} />
        </Group>
      </Radio.Group>
      <Disclosure label={t(isScheduled ? "dialog.more" : "dialog.name")}>
        <TextInput
          label={t("dialog.name")}
          maxLength={200}
          value={name}
          onChange={({ currentTarget }) => setName(currentTarget.value)}
        />
        {isScheduled && <TimingFields clockOnly value={timing} onChange={setTiming} />}
        {isScheduled && <Hint>{t("dialog.scheduleHint")}</Hint>}
      </Disclosure>
    </FormDialog>
  );
}
