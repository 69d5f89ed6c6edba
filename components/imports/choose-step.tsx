"use client";

import { Button, Card, Group, Radio, Stack, Text } from "@mantine/core";
import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { Reading, Upload } from "@/server/shared/imports";
import { ErrorState } from "../ui/states";
import { useTRPC } from "../ui/trpc";
import { useIdentifierTypes } from "../ui/use-identifier-types";
import { type Choices, identifierTypeOf, type Plan, planImport, toRequest } from "./choices";
import { ColumnsCard } from "./columns-card";
import classes from "./imports.module.css";
import { ReadingCard } from "./reading-card";

export interface Draft {
  upload: Upload;
  reading: Reading;
  choices: Choices;
}

function ModeCard({
  plan,
  onChange,
}: {
  plan: Plan;
  onChange(change: Partial<Choices>): void;
}): ReactNode {
  const t = useTranslations("imports.mode");
  const chosen = plan.replace ? "replace" : "update";
  return (
    <Card p="lg">
      <Radio.Group
        label={t("title")}
        labelProps={{ fz: "md", fw: 600 }}
        value={plan.replace === undefined ? null : chosen}
        onChange={(mode) => onChange({ replace: mode === "replace" })}
      >
        <Stack mt="sm" gap="sm" className={classes.choice}>
          <Radio value="update" label={t("update")} description={t("updateHint")} />
          <Radio value="replace" label={t("replace")} description={t("replaceHint")} />
        </Stack>
      </Radio.Group>
    </Card>
  );
}

function lacksIdentifiers({ identifiersOnly, columns }: Plan): boolean {
  return identifiersOnly && !columns.some(identifierTypeOf);
}

function Summary({ plan }: { plan: Plan }): ReactNode {
  const t = useTranslations("imports");
  if (!plan.id) return t("needsId");
  if (lacksIdentifiers(plan)) return t("needsIdentifier");
  if (plan.replace === undefined) return t("needsMode");
  return t("summary", {
    tags: plan.columns.filter(({ use }) => use === "tag").length,
    identifiers: plan.columns.filter(({ use }) => use.startsWith("identifier:")).length,
  });
}

interface ChooseStepProps {
  draft: Draft;
  onChange(change: Partial<Draft>): void;
  onStarted(jobId: string): void;
  onDiscard(): void;
}

export function ChooseStep({ draft, onChange, onStarted, onDiscard }: ChooseStepProps): ReactNode {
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

  const types = identifiers.data?.types;
  const loadedTypes = types?.flatMap(({ key, loaded }) => (loaded ? key : []));
  const plan = preview.data && loadedTypes && planImport(preview.data, choices, loadedTypes);
  const changeChoices = (change: Partial<Choices>): void =>
    onChange({ choices: { ...choices, ...change } });
  const error = start.error ?? identifiers.error;

  return (
    <>
      <ReadingCard
        upload={upload}
        reading={reading}
        preview={preview}
        onChange={(change) => onChange({ reading: { ...reading, ...change } })}
      />
      {plan && (
        <>
          <ColumnsCard
            plan={plan}
            rows={preview.data?.rows ?? []}
            identifierTypes={types ?? []}
            choices={choices}
            onChange={changeChoices}
          />
          <ModeCard plan={plan} onChange={changeChoices} />
        </>
      )}
      <Card className={classes.footer} px="lg" py="sm">
        <Stack gap="sm">
          {error && <ErrorState error={error} />}
          <Group gap="xs">
            <Text size="sm" c="dimmed" flex={1}>
              {plan && <Summary plan={plan} />}
            </Text>
            <Button variant="default" onClick={onDiscard}>
              {t("otherFile")}
            </Button>
            <Button
              disabled={
                !plan?.id ||
                lacksIdentifiers(plan) ||
                plan.replace === undefined ||
                preview.isPlaceholderData
              }
              loading={start.isPending || start.isSuccess}
              onClick={() => plan && start.mutate(toRequest(reading, plan))}
            >
              {t("start")}
            </Button>
          </Group>
        </Stack>
      </Card>
    </>
  );
}
