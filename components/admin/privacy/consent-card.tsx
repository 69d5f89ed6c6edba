import { Button, Group } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { PresetInfo } from "@/server/shared/presets";
import { usePresets } from "../../activation/presets/use-presets";
import { LibraryContext, useLibraryQueries } from "../../fields/library";
import { RuleInWords } from "../../fields/rules/rule-changes";
import { DeleteButton } from "../../ui/delete-button";
import { Rows } from "../../ui/rows";
import { Section } from "../../ui/section";
import { QueryState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useRefresh } from "../../ui/use-refresh";
import { ConsentDialog } from "./consent-dialog";

function Actions({ preset, onEdit }: { preset: PresetInfo; onEdit(): void }): ReactNode {
  const t = useTranslations("privacy.consent");
  const client = useTRPCClient();
  const refresh = useRefresh("presets");

  async function remove(): Promise<void> {
    await client.presets.setConsent.mutate({ key: preset.key, rule: null });
    await refresh();
  }

  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      {preset.needsConsent && (
        <DeleteButton
          label={t("remove")}
          title={t("removeTitle")}
          warning={t("removeWarning", { platform: preset.name })}
          remove={remove}
        />
      )}
      <Button size="compact-xs" variant="subtle" onClick={onEdit}>
        {t(preset.needsConsent ? "change" : "set")}
      </Button>
    </Group>
  );
}

export function ConsentCard(): ReactNode {
  const t = useTranslations("privacy.consent");
  const { library } = useLibraryQueries();
  const [editing, setEditing] = useState<PresetInfo>();
  return (
    <LibraryContext value={library}>
      <Section title={t("title")} description={t("description")}>
        <QueryState query={usePresets()}>
          {(presets) => (
            <Rows
              rows={presets}
              keyOf={({ key }) => key}
              columns={[
                { heading: t("preset"), cell: ({ name }) => name },
                {
                  heading: t("rule"),
                  cell: ({ consent, needsConsent }) =>
                    consent ? (
                      <RuleInWords rule={consent} />
                    ) : (
                      <Hint size="sm">{t(needsConsent ? "hidden" : "none")}</Hint>
                    ),
                },
                {
                  heading: t("actions"),
                  kind: "actions",
                  cell: (preset) => <Actions preset={preset} onEdit={() => setEditing(preset)} />,
                },
              ]}
            />
          )}
        </QueryState>
        {editing && <ConsentDialog preset={editing} onClose={() => setEditing(undefined)} />}
      </Section>
    </LibraryContext>
  );
}
