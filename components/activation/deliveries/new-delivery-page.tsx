"use client";

import { Button, CloseButton, Group, SimpleGrid, Switch, Text, TextInput } from "@mantine/core";
import { randomId } from "@mantine/hooks";
import { IconPlus } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useRouter, useSearchParams } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Hint } from "@/components/ui/text";
import { MOST_OUTPUTS } from "@/server/shared/deliveries";
import { DEFAULT_BOUNDS } from "@/server/shared/delivery-bounds";
import type { FormatRequest, Shaping } from "@/server/shared/packages";
import { AudienceSelect } from "../../fields/audiences/audience-select";
import { toTiming, toTimingDraft } from "../../fields/timing/timing-draft";
import { TimingFields } from "../../fields/timing/timing-fields";
import { Link } from "../../ui/link";
import { Page } from "../../ui/page";
import { Section } from "../../ui/section";
import { ErrorState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { FormatBadges } from "../packages/format-badges";
import { isValidShaping, ShapingFields } from "../packages/shaping-fields";
import { usePresetName } from "../presets/use-presets";
import { type ArmDraft, findArmsProblem, toArmDraft, toArmRequest } from "./arms-draft";
import { ArmsFields } from "./arms-fields";
import { BoundsFields, toBounds, toBoundsDraft } from "./bounds-fields";
import { OutputDialog } from "./output-dialog";

interface OutputDraft {
  id: string;
  format: FormatRequest;
  /** Undefined stands for all arms that are not holdouts, including those added later. */
  armIds: number[] | undefined;
}

function armNamesOf({ armIds }: OutputDraft, arms: readonly ArmDraft[]): string[] {
  return arms
    .filter(({ id, holdout }) => !holdout && (armIds?.includes(id) ?? true))
    .map(({ name }) => name.trim());
}

interface OutputsSectionProps {
  outputs: readonly OutputDraft[];
  arms: readonly ArmDraft[];
  onChange(outputs: OutputDraft[]): void;
}

function OutputsSection({ outputs, arms, onChange }: OutputsSectionProps): ReactNode {
  const t = useTranslations("deliveries.outputs");
  const presetName = usePresetName();
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title={t("title")}
      description={t("description")}
      actions={
        <Button
          size="xs"
          variant="light"
          leftSection={<IconPlus size={15} />}
          disabled={outputs.length >= MOST_OUTPUTS}
          onClick={() => setAdding(true)}
        >
          {t("add")}
        </Button>
      }
    >
      {outputs.map((output, index) => (
        <Group key={output.id} gap={8} bg="var(--page)" bdrs="md" px="sm" py={6}>
          <Text size="sm" fw={500}>
            {presetName(output.format.preset)}
          </Text>
          <FormatBadges format={output.format} />
          <Hint flex={1}>
            {arms.length > 0 && t("ofArms", { arms: armNamesOf(output, arms).join(", ") || "–" })}
          </Hint>
          <CloseButton
            aria-label={t("remove")}
            onClick={() => onChange(outputs.toSpliced(index, 1))}
          />
        </Group>
      ))}
      {adding && (
        <OutputDialog
          arms={arms}
          onAdd={(format, chosen) => {
            onChange([...outputs, { id: randomId(), format, armIds: chosen?.map(({ id }) => id) }]);
            setAdding(false);
          }}
          onClose={() => setAdding(false)}
        />
      )}
    </Section>
  );
}

export function NewDeliveryPage(): ReactNode {
  const t = useTranslations("deliveries");
  const common = useTranslations("ui");
  const router = useRouter();
  const [name, setName] = useState("");
  const [audience, setAudience] = useState(useSearchParams().get("audience"));
  const [shaping, setShaping] = useState<Shaping>({});
  const [isSplit, setSplit] = useState(false);
  const [armDrafts, setArms] = useState(() => [
    toArmDraft({ name: t("arms.treated"), percent: 90, holdout: false }),
    toArmDraft({ name: t("arms.holdout"), percent: 10, holdout: true }),
  ]);
  const [outputs, setOutputs] = useState<OutputDraft[]>([]);
  const [timing, setTiming] = useState(() => toTimingDraft({ cron: null, onChange: false }));
  const [boundsDraft, setBounds] = useState(toBoundsDraft(DEFAULT_BOUNDS));
  const create = useMutation(
    useTRPC().deliveries.create.mutationOptions({
      onSuccess: ({ id }) => router.push(`/deliveries/${id}`),
    }),
  );
  const arms = isSplit ? armDrafts : [];
  const schedule = toTiming(timing);
  const bounds = toBounds(boundsDraft);
  const isReady =
    name.trim() &&
    audience &&
    schedule &&
    bounds &&
    isValidShaping(shaping) &&
    !findArmsProblem(arms);

  function submit(): void {
    if (!audience) return;
    create.mutate({
      name,
      audience,
      schedule,
      bounds,
      ...shaping,
      arms: arms.map(toArmRequest),
      outputs: outputs.map((output) => ({ ...output.format, arms: armNamesOf(output, arms) })),
    });
  }

  return (
    <Page width={880} title={t("new")} description={t("description")}>
      <Section title={t("who")}>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <TextInput
            autoFocus
            label={t("name")}
            placeholder={t("nameExample")}
            maxLength={120}
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <AudienceSelect value={audience} onChange={setAudience} />
        </SimpleGrid>
        <ShapingFields withSeed value={shaping} onChange={setShaping} />
      </Section>
      <Section
        title={t("arms.title")}
        description={t("arms.description")}
        actions={
          <Switch
            label={t("arms.split")}
            checked={isSplit}
            onChange={(event) => setSplit(event.target.checked)}
          />
        }
      >
        {isSplit && <ArmsFields arms={arms} onChange={setArms} />}
      </Section>
      <OutputsSection outputs={outputs} arms={arms} onChange={setOutputs} />
      <Section title={t("schedule")}>
        <TimingFields value={timing} onChange={setTiming} />
        <BoundsFields value={boundsDraft} onChange={setBounds} />
      </Section>
      {create.error && <ErrorState error={create.error} />}
      <Group gap="xs">
        <Hint size="sm" flex={1}>
          {t(name.trim() && audience ? "runsAtOnce" : "needsName")}
        </Hint>
        <Button component={Link} href="/deliveries" variant="default">
          {common("cancel")}
        </Button>
        <Button disabled={!isReady} loading={create.isPending || create.isSuccess} onClick={submit}>
          {t("create")}
        </Button>
      </Group>
    </Page>
  );
}
