import { Button, Group, NativeSelect, Skeleton, Stack, Text, Title } from "@mantine/core";
import { IconRestore } from "@tabler/icons-react";
import { skipToken, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { AudienceSummary, AudienceVersion } from "@/server/shared/audiences";
import { useRefreshAudiences } from "../../../fields/audiences/use-refresh";
import { ChangeLine, RuleChanges } from "../../../fields/rules/rule-changes";
import classes from "../../../ui/changes.module.css";
import { FormDialog } from "../../../ui/form-dialog";
import { QueryState } from "../../../ui/states";
import { Hint } from "../../../ui/text";
import { useTRPC } from "../../../ui/trpc";
import { useNotice } from "../../../ui/use-notice";
import { useCan } from "../../../ui/visitor";
import { DeliveryEffects } from "../delivery-effects";
import { VersionOrigin } from "./version-origin";

interface VersionProps {
  audience: AudienceSummary;
  version: number;
}

function RestoreDialog({
  audience,
  version,
  onClose,
}: VersionProps & { onClose(restored: boolean): void }): ReactNode {
  const t = useTranslations("audiences.versions");
  const { showSuccess, showWarning } = useNotice();
  const [expectedVersion] = useState(audience.version);
  const effects = useQuery(
    useTRPC().audiences.effectsOfRestoring.queryOptions(
      { audience: audience.id, version },
      { gcTime: 0 },
    ),
  );
  const client = useTRPCClient();
  const refresh = useRefreshAudiences();

  async function restore(): Promise<void> {
    const request = { audience: audience.id, version, expectedVersion };
    const saved = await client.audiences.restore.mutate(request).finally(refresh);
    showSuccess(t("restored", { version, current: saved.version }));
    for (const warning of saved.warnings) showWarning(warning);
    onClose(true);
  }

  return (
    <FormDialog
      title={t("restoreTitle", { version })}
      submitLabel={t("restore")}
      disabled={effects.isPending}
      onSubmit={restore}
      onClose={() => onClose(false)}
    >
      <Text size="sm">
        {t("restoreHint", {
          next: expectedVersion + 1,
          users: audience.usedBy.length + audience.usedByTags.length,
        })}
      </Text>
      <DeliveryEffects effects={effects.data ?? []} />
    </FormDialog>
  );
}

function Movement({ audience, version, from }: VersionProps & { from: number }): ReactNode {
  const t = useTranslations("audiences.versions");
  const { errorText } = useNotice();
  const { data, error } = useQuery(
    useTRPC().audiences.movement.queryOptions(
      { audience: audience.id, version, from },
      { trpc: { abortOnUnmount: true } },
    ),
  );
  if (!data && !error) {
    return <Skeleton height={20} width={360} />;
  }
  return (
    <Hint size="sm">
      {data ? t("movement", data) : t("noMovement", { reason: errorText(error) })}
    </Hint>
  );
}

function Changes({
  before,
  after,
}: {
  before: AudienceVersion;
  after: AudienceVersion;
}): ReactNode {
  const t = useTranslations("audiences");
  const tRules = useTranslations("rules");
  const { origin } = after;
  return (
    <ul className={classes.lines} aria-label={t("changes.title")}>
      {(["name", "description"] as const).map(
        (field) =>
          before[field] !== after[field] && (
            <ChangeLine key={field} change="changed">
              <Text size="sm">{t(`changes.${field}`, { text: after[field] || "–" })}</Text>
              <Text size="xs">{tRules("changes.was", { text: before[field] || "–" })}</Text>
            </ChangeLine>
          ),
      )}
      {before.origin && !origin && <ChangeLine change="removed">{t("kinds.list")}</ChangeLine>}
      <RuleChanges before={before.rule} after={after.rule} />
      {origin && !before.origin && <ChangeLine change="added">{t("kinds.list")}</ChangeLine>}
    </ul>
  );
}

export function VersionView({
  audience,
  version,
  onRestored,
}: VersionProps & { onRestored(): void }): ReactNode {
  const t = useTranslations("audiences.versions");
  const trpc = useTRPC();
  const can = useCan();
  const [from, setFrom] = useState(version - 1);
  const [restoring, setRestoring] = useState(false);
  const shown = useQuery(trpc.audiences.version.queryOptions({ audience: audience.id, version }));
  const base = useQuery(
    trpc.audiences.version.queryOptions(
      from > 0 ? { audience: audience.id, version: from } : skipToken,
    ),
  );
  const others = Array.from(
    { length: audience.version },
    (_, index) => audience.version - index,
  ).filter((other) => other !== version);

  return (
    <Stack flex={1} miw={0} p="lg">
      <Group gap="xs">
        <Title order={3} flex={1}>
          {t("version", { version })}
        </Title>
        {others.length > 0 && (
          <NativeSelect
            size="xs"
            aria-label={t("compare")}
            data={[
              ...others.map((other) => ({
                value: String(other),
                label: t("compareWith", { version: other }),
              })),
              { value: "0", label: t("compareNothing") },
            ]}
            value={from}
            onChange={(event) => setFrom(Number(event.target.value))}
          />
        )}
        {version !== audience.version &&
          !audience.deliveryId &&
          !audience.groupId &&
          !audience.lock &&
          can("audiences:write") && (
            <Button
              size="xs"
              variant="light"
              leftSection={<IconRestore size={15} />}
              onClick={() => setRestoring(true)}
            >
              {t("restore")}
            </Button>
          )}
      </Group>
      {from > 0 && <Movement audience={audience} version={version} from={from} />}
      <QueryState query={shown}>
        {(after) => (
          <>
            <QueryState query={from > 0 ? base : shown}>
              {(before) => <Changes before={before} after={after} />}
            </QueryState>
            {after.origin && (
              <VersionOrigin origin={after.origin} audienceId={audience.id} version={version} />
            )}
          </>
        )}
      </QueryState>
      {restoring && (
        <RestoreDialog
          audience={audience}
          version={version}
          onClose={(restored) => (restored ? onRestored() : setRestoring(false))}
        />
      )}
    </Stack>
  );
}
