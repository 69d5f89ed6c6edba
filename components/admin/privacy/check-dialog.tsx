import { Alert, Group, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { ErrorState } from "@/components/ui/states";
import { USER_ID_TYPE } from "@/server/shared/identifiers";
import type { SuppressionCheck } from "@/server/shared/privacy";
import { FormDialog } from "../../ui/form-dialog";
import { useTRPCClient } from "../../ui/trpc";
import { useFormat } from "../../ui/use-format";
import { useIdTypeName } from "../../ui/use-identifier-types";
import { type IdTypeChoice, IdTypeFields } from "./id-type-fields";

function Answer({ found }: { found: SuppressionCheck }): ReactNode {
  const t = useTranslations("privacy.check");
  const format = useFormat();
  const nameOf = useIdTypeName();
  const { listed, users, suppressed, changes } = found;
  const verdict = listed ? "listed" : suppressed > 0 ? "followed" : "free";
  return (
    <Alert role="status" color={verdict === "free" ? "gray" : "orange"} title={t(verdict)}>
      <Text size="sm">{t("users", { users, suppressed })}</Text>
      {changes.map(({ id, idType, createdAt, createdBy, note }) => (
        <Text key={id} size="sm">
          {t("change", {
            type: nameOf(idType),
            when: format.dateTime(createdAt),
            author: createdBy,
          })}
          {note && ` · ${note}`}
        </Text>
      ))}
    </Alert>
  );
}

/** Tests one ID against the suppression list. */
export function CheckDialog({ onClose }: { onClose(): void }): ReactNode {
  const t = useTranslations("privacy.check");
  const client = useTRPCClient();
  const [id, setId] = useState("");
  const [type, setType] = useState<IdTypeChoice>({ idType: USER_ID_TYPE });
  const check = useMutation({
    mutationFn: () => client.privacy.check.query({ id, ...type }),
    gcTime: 0,
  });
  return (
    <FormDialog
      size={560}
      title={t("title")}
      submitLabel={t("submit")}
      busy={check.isPending}
      disabled={!id.trim()}
      onSubmit={() => check.mutate()}
      onClose={onClose}
    >
      <Group align="flex-start">
        <IdTypeFields
          value={type}
          onChange={(chosen) => {
            setType(chosen);
            check.reset();
          }}
        />
      </Group>
      <TextInput
        data-autofocus
        label={t("id")}
        maxLength={512}
        autoComplete="off"
        spellCheck={false}
        value={id}
        onChange={(event) => {
          setId(event.target.value);
          check.reset();
        }}
      />
      {check.data && <Answer found={check.data} />}
      {check.error && <ErrorState error={check.error} />}
    </FormDialog>
  );
}
