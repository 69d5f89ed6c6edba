import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { PlatformInfo } from "@/server/shared/destinations";
import { USER_ID_TYPE } from "@/server/shared/identifiers";
import type { Format } from "@/server/shared/packages";
import { Hint } from "../../../ui/text";
import { useTRPCClient } from "../../../ui/trpc";
import { SendDialog } from "./send-dialog";
import { usePreview } from "./use-preview";
import { useTarget } from "./use-target";

function takes({ presets, isKeyed }: PlatformInfo, format: Format): boolean {
  const hasMore = format.moreIds.length > 0 || format.columns.length > 0;
  return presets.includes(format.preset) && !(isKeyed && hasMore && format.idType !== USER_ID_TYPE);
}

interface SendOutputDialogProps {
  output: Format & { id: string };
  onClose(): void;
}

/** "Send to…" for an output of a delivery, whose format and schedule are settled. */
export function SendOutputDialog({ output, onClose }: SendOutputDialogProps): ReactNode {
  const t = useTranslations("syncs.send");
  const { syncs } = useTRPCClient();
  const target = useTarget((platform) => takes(platform, output));
  const request = target.choices && { id: output.id, ...target.choices };
  const preview = usePreview(request, (input, signal) => syncs.preview.query(input, { signal }));
  return (
    <SendDialog
      title={t("outputTitle")}
      target={target}
      preview={preview}
      send={request && (() => syncs.create.mutate(request))}
      onClose={onClose}
      timing={<Hint>{t("followsDelivery")}</Hint>}
    />
  );
}
