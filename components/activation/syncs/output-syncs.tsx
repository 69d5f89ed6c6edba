import { Divider } from "@mantine/core";
import { IconSend } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Format } from "@/server/shared/packages";
import { ErrorState } from "../../ui/states";
import { ConsumerButton } from "../consumer-button";
import { useMayExport } from "../use-may-export";
import { SyncsTable } from "./parts/syncs-table";
import { useSyncs } from "./parts/use-syncs";
import { SendOutputDialog } from "./send/output-dialog";

interface OutputSyncsProps {
  deliveryId: string;
  output: Format & { id: string };
}

/** The syncs of one output of a delivery, and the way to add one. */
export function OutputSyncs({ deliveryId, output }: OutputSyncsProps): ReactNode {
  const t = useTranslations("syncs");
  const { data, error, refetch } = useSyncs({ delivery: deliveryId });
  const [isSending, setIsSending] = useState(false);
  const mayExport = useMayExport()(output);
  const syncs = data?.syncs.filter(({ outputId }) => outputId === output.id) ?? [];
  return (
    <>
      <Divider color="var(--line)" />
      {error ? <ErrorState error={error} onRetry={refetch} /> : null}
      {syncs.length > 0 && <SyncsTable syncs={syncs} />}
      <ConsumerButton
        icon={IconSend}
        label={t("sendTo")}
        hint={t(mayExport ? "ofOutput.hint" : "ofOutput.forbidden")}
        disabled={!mayExport}
        onClick={() => setIsSending(true)}
      />
      {isSending && <SendOutputDialog output={output} onClose={() => setIsSending(false)} />}
    </>
  );
}
