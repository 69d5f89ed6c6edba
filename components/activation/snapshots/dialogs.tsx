import { Radio, Stack, Text, TextInput } from "@mantine/core";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { savedAudienceSchema, snapshotPartSchema } from "@/server/shared/audiences";
import type { Snapshot, SnapshotSaving } from "@/server/shared/snapshots";
import { useRefreshAudiences } from "../../fields/audiences/use-refresh";
import { ConfirmDialog } from "../../ui/confirm-dialog";
import { FormDialog } from "../../ui/form-dialog";
import { JobDialog } from "../../ui/jobs/job-dialog";
import { TextLink } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { PackageDialog } from "../packages/package-dialog";
import { useRefreshPackages } from "../use-refresh";

const LONGEST_NAME = 200;
const savedSchema = savedAudienceSchema.pick({ id: true, name: true, count: true });

interface DialogProps {
  snapshot: Snapshot;
  onClose(): void;
}

export function NameDialog({ snapshot, onClose }: DialogProps): ReactNode {
  const t = useTranslations("snapshots");
  const refresh = useRefreshPackages();
  const [name, setName] = useState(snapshot.name ?? "");
  const client = useTRPCClient();
  return (
    <FormDialog
      title={t("actions.name")}
      submitLabel={t("save")}
      onSubmit={() =>
        client.snapshots.name
          .mutate({ id: snapshot.id, name: name.trim() || null })
          .then(refresh)
          .then(onClose)
      }
      onClose={onClose}
    >
      <TextInput
        data-autofocus
        label={t("name")}
        description={t("nameHint")}
        maxLength={LONGEST_NAME}
        value={name}
        onChange={(event) => setName(event.target.value)}
      />
    </FormDialog>
  );
}

export function SaveDialog({ snapshot, onClose }: DialogProps): ReactNode {
  const t = useTranslations("snapshots.saving");
  const client = useTRPCClient();
  const format = useFormat();
  const [part, setPart] = useState<SnapshotSaving["part"]>("members");
  const [typed, setTyped] = useState<string>();
  const suggested = t(`suggested.${part}`, {
    audience: snapshot.audienceName,
    date: format.date(snapshot.createdAt),
  });
  const name = typed ?? suggested.slice(0, LONGEST_NAME);

  function report(result: unknown): ReactNode {
    const saved = savedSchema.parse(result);
    return (
      <Text size="sm">
        {t.rich("saved", {
          name: saved.name,
          count: saved.count,
          link: (text) => <TextLink href={`/audiences/${saved.id}/details`}>{text}</TextLink>,
        })}
      </Text>
    );
  }

  return (
    <JobDialog
      title={t("title")}
      submitLabel={t("submit")}
      disabled={!name.trim()}
      start={() => client.snapshots.save.mutate({ id: snapshot.id, part, name })}
      report={report}
      onEnd={useRefreshAudiences()}
      onClose={onClose}
    >
      <Radio.Group
        label={t("part")}
        description={!snapshot.hasMovement && t("noMovement")}
        value={part}
        onChange={(chosen) => setPart(snapshotPartSchema.parse(chosen))}
      >
        <Stack gap="xs" mt={6}>
          {snapshotPartSchema.options.map((each) => (
            <Radio
              key={each}
              value={each}
              label={t(`parts.${each}`, { count: snapshot[each] ?? 0 })}
              disabled={each !== "members" && !snapshot.hasMovement}
            />
          ))}
        </Stack>
      </Radio.Group>
      <TextInput
        label={t("name")}
        maxLength={LONGEST_NAME}
        value={name}
        onChange={(event) => setTyped(event.target.value)}
      />
    </JobDialog>
  );
}

export function SnapshotPackageDialog({ snapshot, onClose }: DialogProps): ReactNode {
  const router = useRouter();
  return (
    <PackageDialog
      snapshot={snapshot}
      onMade={(audienceId) => {
        onClose();
        router.push(`/packages?audience=${audienceId}`);
      }}
      onClose={onClose}
    />
  );
}

export function DeleteDialog({ snapshot, onClose }: DialogProps): ReactNode {
  const t = useTranslations("snapshots");
  const client = useTRPCClient();
  const refresh = useRefreshPackages();
  return (
    <ConfirmDialog
      title={t("deleteTitle")}
      confirmLabel={t("actions.delete")}
      onConfirm={() => client.snapshots.delete.mutate({ id: snapshot.id }).then(refresh)}
      onClose={onClose}
    >
      {t("deleteWarning")}
    </ConfirmDialog>
  );
}
