import {
  Button,
  FileInput,
  Group,
  NativeSelect,
  Progress,
  Radio,
  Stack,
  TextInput,
} from "@mantine/core";
import { IconFile } from "@tabler/icons-react";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import type { ListMode } from "@/server/shared/lists";
import { foldName } from "@/server/shared/text";
import { CountrySelect } from "../../../fields/countries";
import { IdFileFields, NO_ID_FILE, useIdUpload } from "../../../fields/files/id-file";
import { Form } from "../../../ui/form";
import { ErrorState } from "../../../ui/states";
import { useTRPC, useTRPCClient } from "../../../ui/trpc";
import { useIdentifierTypes } from "../../../ui/use-identifier-types";

interface ListFormProps {
  audience: AudienceSummary | undefined;
  /** True while the list's job runs. The form stays filled in, in case the job fails. */
  busy: boolean;
  onStarted(jobId: string): void;
}

export function ListForm({ audience, busy, onStarted }: ListFormProps): ReactNode {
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

  const start = useMutation({
    async mutationFn(chosen: File) {
      const reading = await send(chosen, idFile);
      return client.lists.import.mutate({
        ...reading,
        name,
        idType: chosenType,
        country,
        mode: existing ? mode : "create",
        expectedVersion: mode === "replace" ? existing?.version : undefined,
      });
    },
    onSuccess: ({ jobId }) => onStarted(jobId),
  });

  function chooseFile(chosen: File | null): void {
    setIdFile({ ...idFile, file: chosen });
    if (chosen && name === "") setName(chosen.name.replace(/\.\w+$/, ""));
  }

  return (
    <Form busy={busy} onSubmit={() => file && start.mutate(file)}>
      <Stack>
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
        {start.isPending && (
          <Progress value={100 * (sent ?? 1)} animated aria-label={tFileFields("uploading")} />
        )}
        {start.error && <ErrorState error={start.error} />}
        <Button
          type="submit"
          ml="auto"
          loading={start.isPending || busy}
          disabled={!file || !name.trim() || (existing && !mode)}
        >
          {t("match")}
        </Button>
      </Stack>
    </Form>
  );
}
