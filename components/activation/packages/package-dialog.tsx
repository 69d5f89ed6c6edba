import { Divider, Text } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useTRPCClient } from "@/components/ui/trpc";
import type { Shaping } from "@/server/shared/packages";
import type { Snapshot } from "@/server/shared/snapshots";
import { AudienceSelect } from "../../fields/audiences/audience-select";
import { FormDialog } from "../../ui/form-dialog";
import { useFormat } from "../../ui/use-format";
import { FormatFields, useFormatForm } from "./format-fields";
import { isValidShaping, ShapingFields } from "./shaping-fields";

interface PackageDialogProps {
  /** The audience to start with. */
  audience?: string | null;
  /** Fixes the members, in place of an audience and its shaping. */
  snapshot?: Snapshot;
  onMade(audienceId: string): unknown;
  onClose(): void;
}

export function PackageDialog({
  snapshot,
  onMade,
  onClose,
  ...props
}: PackageDialogProps): ReactNode {
  const t = useTranslations("packages");
  const format = useFormat();
  const [audience, setAudience] = useState(snapshot?.audienceId ?? props.audience ?? null);
  const [shaping, setShaping] = useState<Shaping>({});
  const form = useFormatForm();
  const request = form.plan?.request;
  const client = useTRPCClient();

  async function submit(): Promise<void> {
    if (!request || !audience) return;
    const members = snapshot ? { snapshot: snapshot.id } : { audience, ...shaping };
    await client.packages.create.mutate({ ...request, ...members });
    await onMade(audience);
  }

  return (
    <FormDialog
      size={640}
      title={t("new")}
      submitLabel={t("create")}
      disabled={!request || !audience || !isValidShaping(shaping)}
      onSubmit={submit}
      onClose={onClose}
    >
      {snapshot ? (
        <Text size="sm">
          {t("fromSnapshot", {
            count: snapshot.members,
            when: format.dateTime(snapshot.createdAt),
          })}
        </Text>
      ) : (
        <AudienceSelect value={audience} onChange={setAudience} />
      )}
      <FormatFields form={form} />
      {!snapshot && (
        <>
          <Divider color="var(--line)" />
          <ShapingFields withSeed value={shaping} onChange={setShaping} />
        </>
      )}
    </FormDialog>
  );
}
