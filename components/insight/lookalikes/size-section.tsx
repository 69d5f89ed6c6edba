import { Button, Checkbox, Group, Slider, Stack, Text, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { LookalikeModel, LookalikeResult } from "@/server/shared/lookalikes";
import type { Notice } from "@/server/shared/notices";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { Figure } from "../../ui/figure";
import { JobDialog } from "../../ui/jobs/job-dialog";
import { Warnings } from "../../ui/states";
import { Hint, TextLink } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { noticeOf } from "../../ui/use-notice";
import { IfCan } from "../../ui/visitor";
import { WholeNumberInput } from "../../ui/whole-number-input";
import { Section } from "../sheet/parts";
import shared from "../sheet/sheet.module.css";
import { useStatistics } from "../sheet/use-statistics";
import { pointAt } from "./curve";
import { CurveChart } from "./curve-chart";

interface SaveDialogProps {
  model: LookalikeModel;
  size: number;
  onClose(): void;
}

function SaveDialog({ model, size, onClose }: SaveDialogProps): ReactNode {
  const t = useTranslations("lookalikes");
  const client = useTRPCClient();
  const [name, setName] = useState(t("like", { seed: model.seed.name }).slice(0, 200));
  // The server's warning that the name is taken, and whether the person chose to replace that
  // audience.
  const [existing, setExisting] = useState<Notice>();
  const [replace, setReplace] = useState(false);

  async function start(): Promise<{ jobId: string }> {
    try {
      return await client.lookalikes.save.mutate({ id: model.id, size, name, replace });
    } catch (error) {
      const cause = noticeOf(error);
      if (cause?.code === "lookalike.exists") setExisting(cause);
      throw error;
    }
  }

  function rename(next: string): void {
    setName(next);
    setExisting(undefined);
    setReplace(false);
  }

  function report({ id, name, count, warnings }: LookalikeResult): ReactNode {
    return (
      <>
        <Text size="sm" style={{ overflowWrap: "anywhere" }}>
          {t("saved", { name, count })}{" "}
          <TextLink href={`/audiences/${id}/details`}>{t("open")}</TextLink>
        </Text>
        <Warnings notices={warnings} />
      </>
    );
  }

  return (
    <JobDialog
      title={t("saveTitle", { count: size })}
      submitLabel={t("score")}
      disabled={name.trim() === "" || (!!existing && !replace)}
      start={start}
      report={(result) => report(result as LookalikeResult)}
      onEnd={useRefreshAudiences()}
      onClose={onClose}
    >
      <TextInput
        label={t("name")}
        maxLength={200}
        value={name}
        onChange={(event) => rename(event.currentTarget.value)}
        data-autofocus
      />
      {existing && (
        <Checkbox
          label={t("replace", { name: String(existing.params.name) })}
          checked={replace}
          onChange={({ target }) => setReplace(target.checked)}
        />
      )}
    </JobDialog>
  );
}

export function SizeSection({ model }: { model: LookalikeModel }): ReactNode {
  const t = useTranslations("lookalikes");
  const { percent, number } = useStatistics();
  const { curve, candidates, seed } = model;
  const [size, setSize] = useState<number | null>(Math.min(seed.count, Math.ceil(candidates / 4)));
  const [isSaving, setSaving] = useState(false);
  const chosen = size ? pointAt(curve, Math.min(size, candidates)) : undefined;
  const step = curve.findLastIndex((point) => point.size <= (size ?? 0));
  return (
    <Section title={t("curve")} note={model.betterThanChance && t("curveNote")}>
      <Group align="flex-start" gap="lg 32px">
        <Stack flex={1} miw={320}>
          <CurveChart model={model} chosen={chosen} onPick={setSize} />
        </Stack>
        <Stack w={260} gap="sm">
          <WholeNumberInput label={t("size")} value={size} onChange={setSize} />
          <Slider
            className={shared.screenOnly}
            thumbLabel={t("slider")}
            label={null}
            max={curve.length - 1}
            value={Math.max(0, step)}
            onChange={(next) => setSize(curve[next]?.size ?? null)}
          />
          <Figure
            label={t("precision")}
            value={chosen ? percent(chosen.precision) : "–"}
            aside={chosen && t("timesRandom", { times: number(chosen.lift) })}
          />
          <Figure label={t("recall")} value={chosen ? percent(chosen.recall) : "–"} />
          <Hint>{t("figuresNote")}</Hint>
          <IfCan scope="audiences:write">
            <Button className={shared.screenOnly} disabled={!size} onClick={() => setSaving(true)}>
              {t("save")}
            </Button>
          </IfCan>
        </Stack>
      </Group>
      {isSaving && size && (
        <SaveDialog model={model} size={size} onClose={() => setSaving(false)} />
      )}
    </Section>
  );
}
