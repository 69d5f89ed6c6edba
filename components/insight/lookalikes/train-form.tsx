import { Button, Checkbox, Group, MultiSelect, Select, SimpleGrid, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Job } from "@/server/shared/jobs";
import type { TrainingResult } from "@/server/shared/lookalikes";
import { useAudienceOptions } from "../../fields/audiences/use-audience-options";
import { useLibraryQueries } from "../../fields/library";
import { Form } from "../../ui/form";
import { JobProgress } from "../../ui/jobs/job-progress";
import { Section } from "../../ui/section";
import { ErrorState } from "../../ui/states";
import { useTRPC } from "../../ui/trpc";
import { useSearchParameter } from "../../ui/use-search-parameter";

export function TrainForm(): ReactNode {
  const t = useTranslations("lookalikes");
  const router = useRouter();
  const [seed, setSeed] = useSearchParameter("seed");
  const [pool, setPool] = useState<string | null>(null);
  const [negatives, setNegatives] = useState<string | null>(null);
  const [excludeTags, setExcludeTags] = useState<string[]>([]);
  const [useDefiningTags, setUseDefiningTags] = useState(false);
  const [failedId, setFailedId] = useState<string>();
  const { options } = useAudienceOptions([seed]);
  const { library, error, retry } = useLibraryQueries();
  const train = useMutation(useTRPC().lookalikes.train.mutationOptions());
  const jobId = train.data?.jobId;

  function onEnd({ id, state, result }: Job): void {
    if (state === "succeeded") {
      router.push(`/reports/lookalikes/${(result as TrainingResult).modelId}`);
    } else {
      setFailedId(id);
    }
  }

  const audienceField = { searchable: true, nothingFoundMessage: t("noMatch"), data: options };
  const optional = { clearable: true, clearButtonProps: { "aria-label": t("clear") } };
  return (
    <Section title={t("train")}>
      <Form
        onSubmit={() => {
          if (!seed) return;
          train.mutate({
            seed,
            pool: pool ?? undefined,
            negatives: negatives ?? undefined,
            excludeTags,
            useDefiningTags,
          });
        }}
      >
        <Stack>
          {error ? <ErrorState error={error} onRetry={retry} /> : null}
          <SimpleGrid cols={{ base: 1, md: 3 }}>
            <Select
              {...audienceField}
              label={t("seed")}
              description={t("seedNote")}
              placeholder={t("chooseSeed")}
              allowDeselect={false}
              value={seed}
              onChange={setSeed}
            />
            <Select
              {...audienceField}
              {...optional}
              label={t("pool")}
              description={t("poolNote")}
              placeholder={t("everyone")}
              value={pool}
              onChange={setPool}
            />
            <Select
              {...audienceField}
              {...optional}
              label={t("negatives")}
              description={t("negativesNote")}
              placeholder={t("none")}
              value={negatives}
              onChange={setNegatives}
            />
          </SimpleGrid>
          <MultiSelect
            label={t("excluded")}
            description={t("excludedNote")}
            searchable
            hidePickedOptions
            data={library.tags.map(({ key, name }) => ({ value: key, label: name }))}
            value={excludeTags}
            onChange={setExcludeTags}
          />
          <Group justify="space-between">
            <Checkbox
              label={t("useDefining")}
              checked={useDefiningTags}
              onChange={(event) => setUseDefiningTags(event.currentTarget.checked)}
            />
            <Button
              type="submit"
              disabled={!seed}
              loading={train.isPending || (jobId !== undefined && jobId !== failedId)}
            >
              {t("start")}
            </Button>
          </Group>
          {train.error && <ErrorState error={train.error} />}
          {jobId && <JobProgress jobId={jobId} onEnd={onEnd} />}
        </Stack>
      </Form>
    </Section>
  );
}
