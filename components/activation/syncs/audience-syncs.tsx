import { Button } from "@mantine/core";
import { IconSend } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Named } from "@/server/shared/audiences";
import { Section } from "../../ui/section";
import { LoadingState, QueryState } from "../../ui/states";
import { IfCan } from "../../ui/visitor";
import { SyncsTable } from "./parts/syncs-table";
import { useSyncs } from "./parts/use-syncs";
import { SendAudienceDialog } from "./send/audience-dialog";

/** Where an audience is sent, and the way to send it somewhere else. */
export function AudienceSyncs({ audience }: { audience: Named }): ReactNode {
  const t = useTranslations("syncs");
  const query = useSyncs({ audience: audience.id });
  const [isSending, setIsSending] = useState(false);
  return (
    <Section
      title={t("ofAudience.title")}
      actions={
        <IfCan scope="packages:write">
          <Button
            size="xs"
            variant="light"
            leftSection={<IconSend size={15} />}
            onClick={() => setIsSending(true)}
          >
            {t("sendTo")}
          </Button>
        </IfCan>
      }
    >
      <QueryState query={query} loading={<LoadingState rows={1} />}>
        {({ syncs }) => <SyncsTable syncs={syncs} empty={t("ofAudience.empty")} />}
      </QueryState>
      {isSending && <SendAudienceDialog audience={audience} onClose={() => setIsSending(false)} />}
    </Section>
  );
}
