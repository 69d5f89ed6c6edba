import { Group, NativeSelect, Text, TextInput } from "@mantine/core";
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { USER_ID_TYPE } from "@/server/shared/identifiers";
import { type SuppressionRequest, suppressionResultSchema } from "@/server/shared/privacy";
import { countryOptions } from "../settings/workspace-card";
import { JobDialog } from "../ui/job-dialog";
import { Warnings } from "../ui/states";
import { useTRPCClient } from "../ui/trpc";
import { useIdentifierTypes, useIdTypeName } from "../ui/use-identifier-types";
import { IdSourceFields, useIdSource } from "./id-source";
import { useRefreshPrivacy } from "./use-refresh";

interface SuppressionDialogProps {
  action: SuppressionRequest["action"];
  onClose(): void;
}

export function SuppressionDialog({ action, onClose }: SuppressionDialogProps): ReactNode {
  const t = useTranslations("privacy.suppression");
  const lists = useTranslations("audiences.lists");
  const locale = useLocale();
  const client = useTRPCClient();
  const types = useIdentifierTypes().data?.types ?? [];
  const nameOf = useIdTypeName();
  const source = useIdSource();
  const [idType, setIdType] = useState(USER_ID_TYPE);
  const [country, setCountry] = useState("");
  const [note, setNote] = useState("");
  const choices = { action, idType, note, country: (idType === "phone" && country) || undefined };

  function report(result: unknown): ReactNode {
    const { entries, suppressed, warnings } = suppressionResultSchema.parse(result);
    return (
      <>
        <Text size="sm">{t(`done.${action}`, { entries, suppressed })}</Text>
        <Warnings notices={warnings} />
        <Text size="sm" c="dimmed">
          {t("fromNowOn")}
        </Text>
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
      onEnd={useRefreshPrivacy()}
      onClose={onClose}
    >
      <Group grow align="flex-start">
        <NativeSelect
          label={t("idType")}
          description={t(`idTypeHint.${action}`)}
          inputWrapperOrder={["label", "input", "description"]}
          // Types with no imports are offered too: an entry also holds for users who arrive later.
          data={[USER_ID_TYPE, ...types.map(({ key }) => key)].map((value) => ({
            value,
            label: nameOf(value),
          }))}
          value={idType}
          onChange={(event) => setIdType(event.target.value)}
        />
        {idType === "phone" && (
          <NativeSelect
            label={lists("country")}
            data={[{ value: "", label: lists("defaultCountry") }, ...countryOptions(locale)]}
            value={country}
            onChange={(event) => setCountry(event.target.value)}
          />
        )}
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
