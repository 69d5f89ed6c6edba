import { Alert, Divider, Group, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { SendPreview } from "@/server/shared/syncs";
import { Figure } from "../../../ui/figure";
import { ErrorState, LoadingState, Warnings } from "../../../ui/states";
import { Hint, TextLink } from "../../../ui/text";
import { useFormat } from "../../../ui/use-format";
import { syncHref } from "../parts/use-syncs";
import type { Preview } from "./use-preview";

interface LineProps {
  label: string;
  count: number;
  isLoss?: boolean;
}

function Line({ label, count, isLoss }: LineProps): ReactNode {
  const format = useFormat();
  return (
    <Group role="group" aria-label={label} justify="space-between" wrap="nowrap" align="baseline">
      <Text size="sm">{label}</Text>
      <Text size="sm" fw={600}>
        {isLoss && "−"}
        {format.count(count)}
      </Text>
    </Group>
  );
}

function Figures({ preview }: { preview: SendPreview }): ReactNode {
  const t = useTranslations("syncs.preview");
  const format = useFormat();
  const { audienceSize, heldBack, suppressed, withoutConsent, withoutId, syncId } = preview;
  const figures = {
    added: preview.added,
    removed: preview.removed,
    leftOut: heldBack + suppressed + withoutId,
  };
  const reasons = { heldBack, onList: suppressed - withoutConsent, withoutConsent, withoutId };
  return (
    <>
      <SimpleGrid cols={3} spacing="xs">
        {(["added", "removed", "leftOut"] as const).map((name) => {
          const count = figures[name];
          // A third of the panel has room for six digits.
          const value = count < 1_000_000 ? format.count(count) : format.compact(count);
          return <Figure key={name} label={t(name)} value={value} title={format.count(count)} />;
        })}
      </SimpleGrid>
      <Divider color="var(--line)" />
      <Stack gap={6}>
        <Line label={t("audienceSize")} count={audienceSize} />
        {(["heldBack", "onList", "withoutConsent", "withoutId"] as const).map(
          (name) =>
            reasons[name] > 0 && (
              <Line key={name} label={t(`reasons.${name}`)} count={reasons[name]} isLoss />
            ),
        )}
        <Line label={t("membersWithId")} count={preview.membersWithId} />
      </Stack>
      {(["withheld", "changed", "rejected"] as const).map(
        (name) => preview[name] > 0 && <Hint key={name}>{t(name, { count: preview[name] })}</Hint>,
      )}
      {preview.lines + preview.withheld !== preview.membersWithId && <Hint>{t("rowsDiffer")}</Hint>}
      {syncId && (
        <Alert role="status" p="sm">
          {t.rich("runsAgain", {
            name: preview.remoteName,
            link: (text) => <TextLink href={syncHref(syncId)}>{text}</TextLink>,
          })}
        </Alert>
      )}
      {(["willHold", "needsApproval"] as const).map(
        (name) =>
          preview[name] && (
            <Alert key={name} color="yellow" role="status" p="sm">
              {t(name)}
            </Alert>
          ),
      )}
      <Warnings notices={preview.warnings} />
    </>
  );
}

/** Whom a send would add, remove and leave out, and why. */
export function PreviewPanel({ preview }: { preview: Preview }): ReactNode {
  const t = useTranslations("syncs.preview");
  const { isAsked, data, error, retry } = preview;

  function contents(): ReactNode {
    if (!isAsked) return <Hint size="sm">{t("incomplete")}</Hint>;
    if (error) return <ErrorState error={error} onRetry={retry} />;
    return data ? <Figures preview={data} /> : <LoadingState rows={3} height={44} />;
  }

  return (
    <Stack
      component="section"
      aria-label={t("title")}
      gap="sm"
      bg="var(--page)"
      bdrs="md"
      p="md"
      mih={240}
    >
      <Title order={3}>{t("title")}</Title>
      {contents()}
    </Stack>
  );
}
