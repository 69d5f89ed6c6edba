"use client";

import { Button, Checkbox } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { useTRPC } from "../../ui/trpc";
import { IfCan } from "../../ui/visitor";
import { HoldSection } from "./hold";
import { History, POLLING } from "./results";
import { RuleDialog } from "./rule-dialog";
import { RulesTable } from "./rules-table";

export function QualityPage(): ReactNode {
  const t = useTranslations("quality");
  const trpc = useTRPC();
  const holds = useQuery(trpc.quality.holds.queryOptions(undefined, POLLING));
  const rules = useQuery(trpc.quality.rules.queryOptions(undefined, POLLING));
  const [isAdding, setIsAdding] = useState(false);
  const [failed, setFailed] = useState(true);
  const add = (
    <IfCan scope="data:write">
      <Button leftSection={<IconPlus size={16} />} onClick={() => setIsAdding(true)}>
        {t("add")}
      </Button>
    </IfCan>
  );
  const filter = (
    <Checkbox
      label={t("history.failed")}
      checked={failed}
      onChange={({ currentTarget }) => setFailed(currentTarget.checked)}
    />
  );
  return (
    <TabFrame tab="data.quality" description={t("description")} actions={add}>
      <QueryState query={holds} loading={false}>
        {(list) => list.holds.map((hold) => <HoldSection key={hold.id} hold={hold} />)}
      </QueryState>
      <Section title={t("rules.title")} description={t("rules.hint")}>
        <QueryState query={rules}>{(list) => <RulesTable rules={list.rules} />}</QueryState>
      </Section>
      <Section title={t("history.title")} actions={filter}>
        <History failed={failed} />
      </Section>
      {isAdding && <RuleDialog onClose={() => setIsAdding(false)} />}
    </TabFrame>
  );
}
