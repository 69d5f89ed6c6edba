"use client";

import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { type PresetInfo, type PresetOptions, presetOptionsSchema } from "@/server/shared/presets";
import { Section } from "../../ui/section";
import { ErrorState, LoadingState, QueryState } from "../../ui/states";
import { TabFrame } from "../../ui/tabs/tab-frame";
import { Hint } from "../../ui/text";
import { useTRPC } from "../../ui/trpc";
import { useNotice } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";
import { OptionFields } from "./option-fields";
import { departures, namesOf } from "./options";
import { usePresets } from "./use-presets";

function PresetCard({ preset }: { preset: PresetInfo }): ReactNode {
  const t = useTranslations("presets");
  const refresh = useRefresh("presets");
  const { showSuccess } = useNotice();
  const [edited, setEdited] = useState<PresetOptions>();
  const save = useMutation(
    useTRPC().presets.setOptions.mutationOptions({
      async onSuccess() {
        await refresh();
        setEdited(undefined);
        showSuccess(t("saved", { platform: preset.name }));
      },
    }),
  );
  const options = edited ?? preset.options;
  const differsFrom = (base: PresetOptions): boolean =>
    namesOf(departures(options, base)).length > 0;
  return (
    <Section
      title={preset.name}
      actions={
        <>
          {differsFrom(preset.defaults) && (
            <Button size="xs" variant="default" onClick={() => setEdited(preset.defaults)}>
              {t("reset")}
            </Button>
          )}
          <Button
            size="xs"
            disabled={
              !differsFrom(preset.options) || !presetOptionsSchema.safeParse(options).success
            }
            loading={save.isPending}
            onClick={() =>
              save.mutate({ key: preset.key, options: departures(options, preset.defaults) })
            }
          >
            {t("save")}
          </Button>
        </>
      }
    >
      <OptionFields columns={3} preset={preset} value={options} onChange={setEdited} />
      {save.error && <ErrorState error={save.error} />}
    </Section>
  );
}

export function PresetsPage(): ReactNode {
  const t = useTranslations("presets");
  return (
    <TabFrame tab="settings.presets">
      <Hint size="sm">{t("description")}</Hint>
      <QueryState query={usePresets()} loading={<LoadingState rows={3} height={140} />}>
        {(presets) =>
          presets
            .filter(({ defaults }) => namesOf(defaults).length > 0)
            .map((preset) => <PresetCard key={preset.key} preset={preset} />)
        }
      </QueryState>
    </TabFrame>
  );
}
