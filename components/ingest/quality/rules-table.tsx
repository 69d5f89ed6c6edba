import { Badge, Box, Button, Group, Switch } from "@mantine/core";
import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { isDrift, OFTEN, type QualityRule } from "@/server/shared/quality";
import { useTimingWords } from "../../fields/timing/use-timing-words";
import { DeleteButton } from "../../ui/delete-button";
import { SideDrawer } from "../../ui/dialog";
import { JobProgress } from "../../ui/jobs/job-progress";
import { Rows } from "../../ui/rows";
import { Hint } from "../../ui/text";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { useSearchParameter } from "../../ui/use-search-parameter";
import { useCan } from "../../ui/visitor";
import { History, OutcomeBadge } from "./results";
import { RuleDialog } from "./rule-dialog";
import { useRuleWords } from "./use-rule-words";

function useCallOptions(): { onSettled(): Promise<void>; onError(error: unknown): void } {
  const queryClient = useQueryClient();
  return { onSettled: () => queryClient.invalidateQueries(), onError: useNotice().showError };
}

function Toggle({ rule, label }: { rule: QualityRule; label: string }): ReactNode {
  const { id, name, test, action, cron, enabled, updatedAt } = rule;
  const update = useMutation(useTRPC().quality.update.mutationOptions(useCallOptions()));
  return (
    <Switch
      aria-label={label}
      checked={update.isPending ? !!update.variables.enabled : enabled}
      disabled={!useCan()("data:write")}
      onChange={({ currentTarget }) =>
        update.mutate({
          id,
          name,
          test,
          action,
          cron,
          enabled: currentTarget.checked,
          expectedUpdatedAt: updatedAt,
        })
      }
    />
  );
}

function Latest({ rule: { id, last, isWarning, test } }: { rule: QualityRule }): ReactNode {
  const t = useTranslations("quality.rules");
  const trpc = useTRPC();
  const format = useFormat();
  const options = useCallOptions();
  const mayWrite = useCan()("data:write");
  const check = useMutation(trpc.quality.check.mutationOptions(options));
  const dismiss = useMutation(trpc.quality.dismiss.mutationOptions(options));
  if (check.data) {
    return (
      <JobProgress
        jobId={check.data.jobId}
        onEnd={async ({ error }) => {
          if (error) options.onError(error);
          await options.onSettled();
          check.reset();
        }}
      />
    );
  }
  const link = { variant: "subtle", size: "compact-xs" };
  return (
    <>
      <Group gap="xs">
        {last && <OutcomeBadge outcome={last.outcome} />}
        <Hint>{last ? format.relative(last.at) : t("notYet")}</Hint>
      </Group>
      {mayWrite && (
        <Group gap={0} ml={-7} mt={2}>
          {!isDrift(test) && (
            <Button {...link} loading={check.isPending} onClick={() => check.mutate({ id })}>
              {t("check")}
            </Button>
          )}
          {isWarning && (
            <Button {...link} loading={dismiss.isPending} onClick={() => dismiss.mutate({ id })}>
              {t("dismiss")}
            </Button>
          )}
        </Group>
      )}
    </>
  );
}

export function RulesTable({ rules }: { rules: QualityRule[] }): ReactNode {
  const t = useTranslations("quality");
  const client = useTRPCClient();
  const words = useRuleWords();
  const { describe } = useTimingWords();
  const { onSettled } = useCallOptions();
  const mayWrite = useCan()("data:write");
  const [edited, setEdited] = useState<QualityRule>();
  const [openId, setOpenId] = useSearchParameter("rule");
  const open = rules.find(({ id }) => id === openId);
  const titleOf = (rule: QualityRule): string =>
    `${words.subject(rule.subject)} · ${rule.name || words.test(rule)}`;
  const noted = (main: string, note: string | false): ReactNode => (
    <>
      {main}
      <Hint>{note}</Hint>
    </>
  );
  const asked = (rule: QualityRule): ReactNode => {
    const schedule =
      rule.schedule === OFTEN
        ? t("rules.often")
        : rule.schedule && describe({ cron: rule.schedule, onChange: false });
    const notes = [rule.name && words.test(rule), schedule].filter(Boolean);
    return noted(rule.name || words.test(rule), notes.join(" · "));
  };
  const actions = (rule: QualityRule): ReactNode => (
    <Group gap={6} justify="flex-end" wrap="nowrap">
      <Button variant="default" size="xs" onClick={() => setOpenId(rule.id)}>
        {t("rules.history")}
      </Button>
      {mayWrite && (
        <Button variant="default" size="xs" onClick={() => setEdited(rule)}>
          {t("rules.edit")}
        </Button>
      )}
      {mayWrite && rule.isBuiltIn && <Box w={30} />}
      {mayWrite && !rule.isBuiltIn && (
        <DeleteButton
          label={t("rules.remove")}
          title={titleOf(rule)}
          warning={t("rules.removeText")}
          remove={() => client.quality.delete.mutate({ id: rule.id }).then(onSettled)}
        />
      )}
    </Group>
  );
  return (
    <>
      <Rows
        rows={rules}
        keyOf={({ id }) => id}
        columns={[
          {
            heading: t("rules.enabled"),
            width: 60,
            cell: (rule) => <Toggle rule={rule} label={titleOf(rule)} />,
          },
          {
            heading: t("rules.subject"),
            width: 190,
            cell: ({ subject, isBuiltIn }) =>
              noted(
                words.subject(subject),
                t(isBuiltIn ? "rules.builtIn" : `subjects.${subject.type}`),
              ),
          },
          { heading: t("rules.test"), cell: asked },
          {
            heading: t("rules.action"),
            width: 100,
            cell: ({ action }) => <Badge color="gray">{t(`actions.${action}`)}</Badge>,
          },
          { heading: t("rules.latest"), width: 220, cell: (rule) => <Latest rule={rule} /> },
          { heading: t("rules.actions"), kind: "actions", width: 190, cell: actions },
        ]}
      />
      {edited && <RuleDialog rule={edited} onClose={() => setEdited(undefined)} />}
      {open && (
        <SideDrawer size={860} title={titleOf(open)} onClose={() => setOpenId(null)}>
          <History rule={open.id} />
        </SideDrawer>
      )}
    </>
  );
}
