import { Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useLocale, useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { type Behaviour, namedValueOf, startsAtZero } from "@/server/shared/behaviours";
import type { LookupColumn } from "@/server/shared/rule";
import { BEHAVIOUR_SOURCE, type Tag } from "@/server/shared/tags";
import { useEventWords } from "../../fields/events/use-event-words";
import { useTimingWords } from "../../fields/timing/use-timing-words";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { RECIPE_POLL_MS, RefreshState } from "../recipes/refresh-state";
import { useWindowWords } from "./use-window-words";

/** The tag's behaviour definition. Undefined for other kinds of tag, and while it loads. */
export function useBehaviour({ key, source }: Tag): Behaviour | undefined {
  const options = { enabled: source.type === BEHAVIOUR_SOURCE, refetchInterval: RECIPE_POLL_MS };
  const { data } = useQuery(useTRPC().behaviours.list.queryOptions(undefined, options));
  return data?.behaviours.find((behaviour) => behaviour.key === key);
}

export function BehaviourFacts({ behaviour }: { behaviour: Behaviour }): ReactNode {
  const t = useTranslations("behaviours");
  const list = new Intl.ListFormat(useLocale());
  const client = useTRPCClient();
  const windowWords = useWindowWords();
  const { key, definition, cron } = behaviour;
  const { aggregate, property = "", lookup, percentile = 0, windows, by, score } = definition;
  const event = useEventWords().step(definition);
  const schedule = useTimingWords().describe({ cron, onChange: false });
  const nameOf = (named: { property: string; lookup?: LookupColumn | undefined }): string =>
    named.lookup
      ? t("words.lookedUp", { property: named.property, ...named.lookup })
      : named.property;
  // Rules and formulas name one of several windows by its short text.
  const periods = windows.map(
    (window) => windowWords(window) + (windows.length > 1 ? ` (${window})` : ""),
  );
  const sentences = [
    t(`words.${aggregate}`, { event, property: nameOf({ property, lookup }), percentile }),
    windows.length > 0 ? t("words.windows", { windows: list.format(periods) }) : t("words.allTime"),
    by.length > 0 && t("words.by", { properties: list.format(by.map(namedValueOf).map(nameOf)) }),
    score && t("words.score"),
    startsAtZero(definition) && t("words.zero"),
  ];

  return (
    <Stack gap="xs" component="section" aria-label={t("definition")}>
      <Title order={3}>{t("definition")}</Title>
      <Text size="sm" style={{ overflowWrap: "anywhere" }}>
        {sentences.filter(Boolean).join(" ")}
      </Text>
      <RefreshState
        state={behaviour}
        schedule={schedule}
        onRefresh={() => client.behaviours.refresh.mutate({ key })}
      />
    </Stack>
  );
}
