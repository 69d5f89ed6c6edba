import { Group, Loader, Progress, Tabs } from "@mantine/core";
import { useTranslations } from "next-intl";
import { memo, type ReactNode, useState } from "react";
import { RESULT_ID } from "@/server/shared/graph/drawing";
import { ErrorState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useFormat } from "../../../ui/use-format";
import { Inspector } from "../inspector/inspector";
import { LiveCount } from "../parts/live-count";
import parts from "../parts/parts.module.css";
import { useActions, useStatus } from "../state/editor-state";
import classes from "./panel.module.css";
import { RuleView } from "./rule-view";
import { Summary } from "./summary";

function Headline(): ReactNode {
  const t = useTranslations("canvas");
  const format = useFormat();
  const { answer, countOf, stale, error, retry } = useStatus();
  const count = countOf(RESULT_ID);
  const known = answer && count !== undefined;
  const caption = known
    ? t("panel.share", { share: format.share(count, answer.everyone), everyone: answer.everyone })
    : t("panel.unfinished");
  return (
    <div className={classes.headline} data-testid="audience-size">
      <Group justify="space-between">
        <h2 className={parts.heading} style={{ margin: 0 }}>
          {t("panel.size")}
        </h2>
        {stale && <Loader size={12} aria-hidden />}
      </Group>
      {error ? (
        <ErrorState error={error} onRetry={retry} />
      ) : (
        <div role="status" aria-busy={stale}>
          <LiveCount count={count} className={classes.size} />
          {known && !stale && (
            <Hint span size="sm" ml={8}>
              {format.spoken(count)}
            </Hint>
          )}
          <Progress
            size={4}
            my={5}
            value={known && answer.everyone > 0 ? (100 * count) / answer.everyone : 0}
            color={stale ? "gray" : "var(--accent)"}
            transitionDuration={200}
            aria-hidden
          />
          <Hint>{stale ? t("counting") : caption}</Hint>
        </div>
      )}
    </div>
  );
}

interface SidePanelProps {
  selection: string[];
  description: string;
  onDescribe(description: string): void;
}

export const SidePanel = memo(function SidePanel({
  selection,
  description,
  onDescribe,
}: SidePanelProps): ReactNode {
  const t = useTranslations("canvas.panel");
  const { select } = useActions();
  const [overview, setOverview] = useState("summary");
  const editing = selection.some((id) => id !== RESULT_ID);

  function switchTab(tab: string | null): void {
    if (tab && tab !== "edit") {
      setOverview(tab);
      select([]);
    }
  }

  return (
    <section className={classes.panel} aria-label={t("title")}>
      <Headline />
      <Tabs
        className={classes.tabs}
        value={editing ? "edit" : overview}
        onChange={switchTab}
        keepMounted={false}
      >
        <Tabs.List px={6}>
          <Tabs.Tab value="summary" fz={13}>
            {t("summary")}
          </Tabs.Tab>
          <Tabs.Tab value="rule" fz={13}>
            {t("rule")}
          </Tabs.Tab>
          {editing && (
            <Tabs.Tab value="edit" fz={13}>
              {t("selected")}
            </Tabs.Tab>
          )}
        </Tabs.List>
        <Tabs.Panel value="summary" className={classes.body}>
          <Summary description={description} onDescribe={onDescribe} />
        </Tabs.Panel>
        <Tabs.Panel value="rule" className={classes.body}>
          <RuleView />
        </Tabs.Panel>
        <Tabs.Panel value="edit" className={classes.body}>
          <Inspector selection={selection} />
        </Tabs.Panel>
      </Tabs>
    </section>
  );
});
