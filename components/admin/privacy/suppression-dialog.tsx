import { Group, Text, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useRefresh } from "@/components/ui/use-refresh";
import { USER_ID_TYPE } from "@/server/shared/identifiers";
import { type SuppressionRequest, suppressionResultSchema } from "@/server/shared/privacy";
import { IdSourceFields, useIdSource } from "../../fields/files/id-source";
import { JobDialog } from "../../ui/jobs/job-dialog";
import { Warnings } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useTRPCClient } from "../../ui/trpc";
import { type IdTypeChoice, IdTypeFields } from "./id-type-fields";

interface SuppressionDialogProps {
  action: SuppressionRequest["action"];
  onClose(): void;
}

export function SuppressionDialog({ action, onClose }: SuppressionDialogProps): ReactNode {
  const t = useTranslations("privacy.suppression");
  const client = useTRPCClient();
  const source = useIdSource();
  const [type, setType] = useState<IdTypeChoice>({ idType: USER_ID_TYPE });
  const [note, setNote] = useState("");
  const choices = { action, note, ...type };

  function report(result: unknown): ReactNode {
    const { entries, matched, suppressed, warnings } = suppressionResultSchema.parse(result);
    return (
      <>
        <Text size="sm">{t(`done.${action}`, { entries, matched, suppressed })}</Text>
        <Warnings notices={warnings} />
        <Hint size="sm">{t(action === "add" && matched === 0 ? "nobodyYet" : "fromNowOn")}</Hint>
      </>
    );
  }

  return (
    <JobDialog
      title={t(action)}
      submitLabel={t(`submit.${action}`)}
      disabled={!source.isReady}
      start={async () => client.privacy.suppress.mutate({ ...(await source.read()), ...choices })}
      report={report}
      onEnd={useRefresh("privacy")}
      onClose={onClose}
    >
      <Group align="flex-start">
        <IdTypeFields value={type} description={t(`idTypeHint.${action}`)} onChange={setType} />
      </Group>
      <IdSourceFields form={source} label={t("ids")} />
      <TextInput
        label={t("note")}
        placeholder={t("noteExample")}
        maxLength={200}
        value={note}
        onChange={(event) => setNote(event.target.value)}
      />
    </JobDialog>
  );
}
