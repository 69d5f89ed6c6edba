import { Badge, Button, Group, SimpleGrid } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { IdentitySettings } from "@/server/shared/identity";
import { Fact } from "../../ui/fact";
import { Section } from "../../ui/section";
import { useTRPC, useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useNotice } from "../../ui/use-notice";
import { useRefresh } from "../../ui/use-refresh";
import { IfCan } from "../../ui/visitor";
import { LIMITS, LimitsDialog } from "./limits-dialog";
import { PreviewDialog } from "./preview-dialog";
import { TypesField } from "./types-field";
import { useTypeNames } from "./use-type-names";

function RuleDialog({ types, onClose }: { types: string[]; onClose(): void }): ReactNode {
  const t = useTranslations("identity.rule");
  const client = useTRPCClient();
  const refresh = useRefresh("identity");
  const [by, setBy] = useState(types);
  const run = (): Promise<void> => client.identity.update.mutate({ by }).then(refresh);
  return (
    <PreviewDialog
      title={t("dialogTitle")}
      disabled={by.length === 0}
      prepare={() => ({ by, keepUndone: true })}
      instead={{ label: t("confirm"), note: t("note"), run }}
      onClose={onClose}
    >
      <TypesField withUnloaded value={by} onChange={setBy} />
    </PreviewDialog>
  );
}

export function RuleCard({ settings }: { settings: IdentitySettings }): ReactNode {
  const t = useTranslations("identity");
  const format = useFormat();
  const namesOf = useTypeNames();
  const [editedTypes, editTypes] = useState<string[]>();
  const [isEditingLimits, editLimits] = useState(false);
  const update = useMutation(
    useTRPC().identity.update.mutationOptions({
      onSuccess: useRefresh("identity"),
      onError: useNotice().showError,
    }),
  );
  const isOn = settings.by.length > 0;
  return (
    <Section
      title={t("rule.title")}
      description={t("rule.description")}
      actions={
        <IfCan scope="users:merge">
          <Button variant="default" onClick={() => editLimits(true)}>
            {t("limits.title")}
          </Button>
          {isOn && (
            <Button
              variant="default"
              loading={update.isPending}
              onClick={() => update.mutate({ by: [] })}
            >
              {t("rule.turnOff")}
            </Button>
          )}
          <Button variant="default" onClick={() => editTypes(settings.by)}>
            {t(isOn ? "rule.change" : "rule.turnOn")}
          </Button>
        </IfCan>
      }
    >
      <SimpleGrid cols={{ base: 1, sm: 3 }}>
        <Fact label={t("rule.automatic")}>
          <Group gap="xs">
            <Badge color={isOn ? "teal" : "gray"}>{t(isOn ? "rule.on" : "rule.off")}</Badge>
            {isOn && t("sharing", { types: namesOf(settings.by) })}
          </Group>
        </Fact>
        {LIMITS.map((name) => (
          <Fact key={name} label={t(`limits.${name}.label`)}>
            {format.count(settings[name])}
          </Fact>
        ))}
      </SimpleGrid>
      {editedTypes && <RuleDialog types={editedTypes} onClose={() => editTypes(undefined)} />}
      {isEditingLimits && (
        <LimitsDialog
          settings={settings}
          onSwitchedOff={(by) => {
            editLimits(false);
            editTypes(by);
          }}
          onClose={() => editLimits(false)}
        />
      )}
    </Section>
  );
}
