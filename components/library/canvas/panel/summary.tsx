import { Anchor, Stack, Textarea } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useMemo } from "react";
import { Hint } from "@/components/ui/text";
import { RESULT_ID } from "@/server/shared/graph/drawing";
import { findRule } from "@/server/shared/graph/to-rule";
import type { Notice } from "@/server/shared/notices";
import { useDescribe } from "../../../fields/rules/use-describe";
import { LoadingState } from "../../../ui/states";
import { useTRPC } from "../../../ui/trpc";
import { useFormat } from "../../../ui/use-format";
import { useNotice } from "../../../ui/use-notice";
import { IfCan } from "../../../ui/visitor";
import { findNode } from "../graph/edits";
import { Note, Section } from "../parts/section";
import { useActions, useStatus } from "../state/editor-state";
import { MemberSample, Reach } from "./members";
import { Waterfall } from "./waterfall";

const NOTICES_SHOWN = 8;

function NodeNotices({
  notices,
  tone,
}: {
  notices: Notice[];
  tone: "wrong" | "caution";
}): ReactNode {
  const { graph } = useStatus();
  const { select } = useActions();
  const { text } = useNotice();
  const describe = useDescribe();
  return notices.slice(0, NOTICES_SHOWN).map((notice) => {
    const node = findNode(graph, notice.node ?? "");
    return (
      <Note key={`${notice.node}:${notice.message}`} tone={tone}>
        {node && (
          <Anchor
            component="button"
            inherit
            c="inherit"
            fw={600}
            underline="always"
            mr={6}
            onClick={() => select([node.id])}
          >
            {describe(node.content).title}
          </Anchor>
        )}
        {text(notice)}
      </Note>
    );
  });
}

function Freshness(): ReactNode {
  const t = useTranslations("canvas.panel");
  const format = useFormat();
  const publishedAt = useQuery(useTRPC().workspace.get.queryOptions()).data?.publishedAt;
  if (!publishedAt) {
    return null;
  }
  return (
    <Hint title={format.dateTime(publishedAt)}>
      {t("freshness", { when: format.relative(publishedAt) })}
    </Hint>
  );
}

export function Summary({
  description,
  onDescribe,
}: {
  description: string;
  onDescribe(text: string): void;
}): ReactNode {
  const t = useTranslations("canvas.panel");
  const { graph, reading, problems, answer, stale, countOf } = useStatus();
  const rule = useMemo(() => findRule(reading), [reading]);
  const count = countOf(RESULT_ID);
  const blank = graph.nodes.length === 1;
  const leftOut = graph.nodes.length - reading.used.size;
  const blocking = blank
    ? []
    : [...problems].filter(([id]) => reading.used.has(id)).map(([, problem]) => problem);

  return (
    <Stack gap="md">
      {blank && <Note>{t("blank")}</Note>}
      <NodeNotices notices={blocking} tone="wrong" />
      <NodeNotices notices={answer?.warnings ?? []} tone="caution" />
      {leftOut > 0 && <Note tone="caution">{t("leftOut", { count: leftOut })}</Note>}
      {rule && stale && <LoadingState rows={4} height={28} />}
      {rule && !stale && count !== undefined && (
        <>
          <Waterfall />
          {count > 0 && <Reach rule={rule} count={count} />}
          <IfCan scope="packages:write">{count > 0 && <MemberSample rule={rule} />}</IfCan>
        </>
      )}
      <Section title={t("description")}>
        <Textarea
          size="xs"
          autosize
          minRows={2}
          maxLength={2000}
          aria-label={t("description")}
          placeholder={t("descriptionPlaceholder")}
          value={description}
          onChange={(event) => onDescribe(event.target.value)}
        />
      </Section>
      <Freshness />
    </Stack>
  );
}
