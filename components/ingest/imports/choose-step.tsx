import { Button } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { PreviewRequest, Upload } from "@/server/shared/imports";
import { ActionBar } from "../../ui/action-bar";
import { useTRPC } from "../../ui/trpc";
import { useIdentifierTypes } from "../../ui/use-identifier-types";
import {
  type Choices,
  identifierTypeOf,
  matchBy,
  type Plan,
  planImport,
  toRequest,
} from "./choices";
import { ColumnsCard } from "./columns-card";
import { MatchRate } from "./match-rate";
import { ModeCard } from "./mode-card";
import { ReadingCard } from "./reading-card";
import { ShapeCard } from "./shape-card";
import { TrialDialog } from "./trial-dialog";
import type { ChooseStepProps } from "./wizard";

export interface Draft {
  upload: Upload;
  reading: PreviewRequest;
  choices: Choices;
}

function lacksIdentifiers({ identifiersOnly, columns }: Plan): boolean {
  return identifiersOnly && !columns.some(identifierTypeOf);
}

function Summary({ plan }: { plan: Plan }): ReactNode {
  const t = useTranslations("imports");
  if (!plan.id) return t("needsId");
  if (lacksIdentifiers(plan)) return t("needsIdentifier");
  if (plan.replace === undefined) return t("needsMode");
  if (plan.isLong && !plan.identifiersOnly) return t("longSummary");
  return t("summary", {
    tags: plan.columns.filter(({ use }) => use === "tag").length,
    identifiers: plan.columns.filter(({ use }) => use.startsWith("identifier:")).length,
  });
}

export function ChooseStep({
  draft,
  onChange,
  onStarted,
  onDiscard,
}: ChooseStepProps<Draft>): ReactNode {
  const t = useTranslations("imports");
  const trpc = useTRPC();
  const { upload, reading, choices } = draft;
  const preview = useQuery(
    trpc.imports.preview.queryOptions(reading, {
      placeholderData: keepPreviousData,
      refetchOnWindowFocus: false,
    }),
  );
  const identifiers = useIdentifierTypes();
  const start = useMutation(
    trpc.imports.users.mutationOptions({ onSuccess: ({ jobId }) => onStarted(jobId) }),
  );
  const trial = useMutation(trpc.imports.dryRun.mutationOptions({ onMutate: () => start.reset() }));

  const types = identifiers.data?.types;
  const loadedTypes = types?.flatMap(({ key, loaded }) => (loaded ? key : []));
  const plan = preview.data && loadedTypes && planImport(preview.data, choices, loadedTypes);
  const changeChoices = (change: Partial<Choices>): void =>
    onChange({ choices: { ...choices, ...change } });
  const error = start.error ?? trial.error ?? identifiers.error;
  const isReady =
    plan?.id && !lacksIdentifiers(plan) && plan.replace !== undefined && !preview.isPlaceholderData;
  const request = isReady ? toRequest(reading, plan) : undefined;

  function startImport(): void {
    trial.reset();
    if (request) start.mutate(request);
  }

  function changeReading(change: Partial<PreviewRequest>): void {
    // Most reading options can change the columns, so the tag and value columns must then be chosen
    // again.
    const keepsColumns = "dateOrder" in change || "decimalMark" in change;
    onChange({ reading: { ...reading, ...(!keepsColumns && { long: undefined }), ...change } });
  }

  const matchRate = plan && preview.data && (
    <MatchRate
      reading={reading}
      preview={preview.data}
      id={plan.columns.find(({ isId }) => isId)?.name}
      match={plan.match}
      onAccept={(column, match) => changeChoices(matchBy(plan, choices, column, match))}
    />
  );
  return (
    <>
      {/* An offer to match must be seen without scrolling, as the button that starts is. */}
      {!plan?.match && matchRate}
      <ReadingCard upload={upload} reading={reading} preview={preview} onChange={changeReading} />
      {preview.data && (
        <ShapeCard
          preview={preview.data}
          chosen={reading.long}
          onChange={(long) => changeReading({ long })}
        />
      )}
      {plan && (
        <>
          {plan.match && matchRate}
          <ColumnsCard
            plan={plan}
            identifierTypes={types ?? []}
            choices={choices}
            onChange={changeChoices}
          />
          <ModeCard
            of="imports"
            replace={plan.replace}
            onChange={(replace) => changeChoices({ replace })}
          />
        </>
      )}
      <ActionBar error={error} hint={plan && <Summary plan={plan} />}>
        <Button variant="default" onClick={onDiscard}>
          {t("otherFile")}
        </Button>
        <Button
          variant="default"
          disabled={!request}
          loading={trial.isPending}
          onClick={() => request && trial.mutate(request)}
        >
          {t("trial.start")}
        </Button>
        <Button
          disabled={!request}
          loading={start.isPending || start.isSuccess}
          onClick={startImport}
        >
          {t("start")}
        </Button>
      </ActionBar>
      {trial.data && (
        <TrialDialog jobId={trial.data.jobId} onImport={startImport} onClose={trial.reset} />
      )}
    </>
  );
}
