import { Button, Divider, Group } from "@mantine/core";
import { IconSend } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Format } from "@/server/shared/packages";
import { ErrorState } from "../../ui/states";
import { Hint } from "../../ui/text";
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
      <Group gap="sm" wrap="nowrap">
        <Button
          size="xs"
          flex="none"
          variant="light"
          disabled={!mayExport}
          leftSection={<IconSend size={15} />}
          onClick={() => setIsSending(true)}
        >
          {t("sendTo")}
        </Button>
        <Hint>{t(mayExport ? "ofOutput.hint" : "ofOutput.forbidden")}</Hint>
      </Group>
      {isSending && <SendOutputDialog output={output} onClose={() => setIsSending(false)} />}
    </>
  );
}
