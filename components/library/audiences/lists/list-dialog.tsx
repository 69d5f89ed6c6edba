import {
  FileInput,
  Group,
  NativeSelect,
  Progress,
  Radio,
  Stack,
  Text,
  TextInput,
} from "@mantine/core";
import { IconFile } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { useRefreshAudiences } from "@/components/fields/audiences/use-refresh";
import { JobDialog } from "@/components/ui/jobs/job-dialog";
import { Warnings } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text";
import type { AudienceSummary } from "@/server/shared/audiences";
import type { ListMode } from "@/server/shared/lists";
import { listResultSchema } from "@/server/shared/lists";
import { foldName } from "@/server/shared/text";
import { CountrySelect } from "../../../fields/countries";
import { IdFileFields, NO_ID_FILE, useIdUpload } from "../../../fields/files/id-file";
import { useTRPC, useTRPCClient } from "../../../ui/trpc";
import { useIdentifierTypes } from "../../../ui/use-identifier-types";
import { MatchFigures } from "./match-report";

interface ListDialogProps {
  /** The list to append to or replace. */
  audience?: AudienceSummary;
  onClose(): void;
}

export function ListDialog({ audience, onClose }: ListDialogProps): ReactNode {
  const t = useTranslations("audiences.lists");
  const tFileFields = useTranslations("fileFields");
  const trpc = useTRPC();
  const client = useTRPCClient();
  const types = useIdentifierTypes().data?.types ?? [];
  const audiences = useQuery(trpc.audiences.summaries.queryOptions()).data;
  const { sent, send } = useIdUpload("/lists/uploads");
  const [idFile, setIdFile] = useState(NO_ID_FILE);
  const { file } = idFile;
  const [name, setName] = useState(audience?.name ?? "");
  const [chosenType, setIdType] = useState<string>();
  const [country, setCountry] = useState<string>();
  const [mode, setMode] = useState<ListMode>();
  const existing = audiences?.find((other) => foldName(other.name) === foldName(name));
  const listType = useQuery(
    trpc.lists.idType.queryOptions({ audience: existing?.id ?? "" }, { enabled: !!existing }),
  ).data?.idType;
  const idType = chosenType ?? listType ?? "user";

  async function start(): Promise<{ jobId: string }> {
    return client.lists.import.mutate({
      ...(await send(file as File, idFile)),
      name,
      idType: chosenType,
      country,
      mode: existing ? mode : "create",
      expectedVersion: mode === "replace" ? existing?.version : undefined,
    });
  }

  function report(result: unknown): ReactNode {
    const saved = listResultSchema.parse(result);
    const { id, version, count } = saved;
    return (
      <>
        <Text size="sm">
          {t("saved", { name: saved.name, version, count })}{" "}
          <TextLink href={`/audiences/${id}/details`} onClick={onClose}>
            {t("open")}
          </TextLink>
        </Text>
        <MatchFigures report={saved} audienceId={id} version={version} />
        <Warnings notices={saved.warnings} />
      </>
    );
  }

  function chooseFile(chosen: File | null): void {
    setIdFile({ ...idFile, file: chosen });
    if (chosen && name === "") setName(chosen.name.replace(/\.\w+$/, ""));
  }

  return (
    <JobDialog
      title={t(audience ? "update" : "upload")}
      submitLabel={t("match")}
      disabled={!file || !name.trim() || (existing && !mode)}
      start={start}
      report={report}
      onEnd={useRefreshAudiences()}
      onClose={onClose}
    >
      <FileInput
        label={tFileFields("file")}
        description={t("fileHint")}
        placeholder={tFileFields("chooseFile")}
        leftSection={<IconFile size={16} />}
        value={file}
        onChange={chooseFile}
      />
      <TextInput
        label={t("name")}
        maxLength={200}
        readOnly={audience !== undefined}
        value={name}
        onChange={(event) => {
          setName(event.target.value);
          setMode(undefined);
        }}
      />
      {existing && (
        <Radio.Group
          label={t("exists", { name: existing.name })}
          value={mode ?? null}
          onChange={(chosen) => setMode(chosen as ListMode)}
        >
          <Stack gap="xs" mt={6}>
            <Radio value="append" label={t("append")} disabled={existing.kind !== "list"} />
            <Radio value="replace" label={t("replace")} />
          </Stack>
        </Radio.Group>
      )}
      <Group grow align="flex-start">
        <NativeSelect
          label={t("idType")}
          data={[
            { value: "user", label: t("userId") },
            ...types
              .filter(({ loaded }) => loaded)
              .map(({ key, name }) => ({ value: key, label: name })),
          ]}
          value={idType}
          onChange={(event) => setIdType(event.target.value)}
        />
        <IdFileFields value={idFile} onChange={(change) => setIdFile({ ...idFile, ...change })} />
      </Group>
      {idType === "phone" && <CountrySelect value={country} onChange={setCountry} />}
      {sent !== undefined && (
        <Progress value={100 * sent} animated aria-label={tFileFields("uploading")} />
      )}
    </JobDialog>
  );
}
