import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Named } from "@/server/shared/audiences";
import { toTiming, toTimingDraft } from "../../../fields/timing/timing-draft";
import { TimingFields } from "../../../fields/timing/timing-fields";
import { Hint } from "../../../ui/text";
import { useTRPCClient } from "../../../ui/trpc";
import { FormatFields, useFormatForm } from "../../packages/format-fields";
import { ExistingSyncs } from "./existing-syncs";
import { SendDialog } from "./send-dialog";
import { usePreview } from "./use-preview";
import { useTarget } from "./use-target";

interface SendAudienceDialogProps {
  audience: Named;
  onClose(): void;
}

/** "Send to…" for an audience, which makes a delivery for it or runs the one that it has. */
export function SendAudienceDialog({ audience, onClose }: SendAudienceDialogProps): ReactNode {
  const t = useTranslations("syncs.send");
  const { syncs } = useTRPCClient();
  const target = useTarget();
  const form = useFormatForm(target.chosen?.platform);
  const [timing, setTiming] = useState(toTimingDraft({ cron: null, onChange: true }));
  const format = form.plan?.request;
  const request = target.choices &&
    format && { audience: audience.id, ...format, ...target.choices };
  const schedule = toTiming(timing);
  const preview = usePreview(request, (input, signal) =>
    syncs.previewSend.query(input, { signal }),
  );

  function choose(destinationId: string): void {
    target.choose(destinationId);
    form.reset();
  }

  return (
    <SendDialog
      title={t("audienceTitle", { name: audience.name })}
      target={{ ...target, choose }}
      preview={preview}
      above={<ExistingSyncs audience={audience.id} />}
      send={request && schedule && (() => syncs.send.mutate({ ...request, schedule }))}
      timing={
        preview.data?.syncId ? (
          <Hint>{t("keepsSchedule")}</Hint>
        ) : (
          <TimingFields value={timing} onChange={setTiming} />
        )
      }
      onClose={onClose}
    >
      <FormatFields form={form} />
    </SendDialog>
  );
}
