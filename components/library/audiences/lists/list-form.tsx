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
import { useLocale, useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import type { AudienceSummary } from "@/server/shared/audiences";
import type { ListMode } from "@/server/shared/lists";
import { foldName } from "@/server/shared/text";
import { countryOptions } from "../../../fields/countries";
import { encodingOptions } from "../../../fields/files/encodings";
import { uploadFile } from "../../../fields/files/upload";
import { Form } from "../../../ui/form";
import { ErrorState } from "../../../ui/states";
import { useTRPC, useTRPCClient } from "../../../ui/trpc";
import { useIdentifierTypes } from "../../../ui/use-identifier-types";

interface ListFormProps {
  audience: AudienceSummary | undefined;
  /** While its job runs. The form stays filled in, in case that fails. */
  busy: boolean;
  onStarted(jobId: string): void;
}

export function ListForm({ audience, busy, onStarted }: ListFormProps): ReactNode {
  const t = useTranslations("audiences.lists");
  const tFileFields = useTranslations("fileFields");
  const tFields = useTranslations("fields");
  const reading = useTranslations("fileFields");
  const locale = useLocale();
  const trpc = useTRPC();
  const client = useTRPCClient();
  const workspace = useQuery(trpc.workspace.get.queryOptions()).data;
  const types = useIdentifierTypes().data?.types ?? [];
  const audiences = useQuery(trpc.audiences.summaries.queryOptions()).data;
  const [file, setFile] = useState<File | null>(null);
  const [name, setName] = useState(audience?.name ?? "");
  const [chosenType, setIdType] = useState<string>();
  const [column, setColumn] = useState("");
  const [sheet, setSheet] = useState("");
  const [encoding, setEncoding] = useState<string>();
  const [country, setCountry] = useState<string>();
  const [mode, setMode] = useState<ListMode>();
  const [sent, setSent] = useState(0);
  const isWorkbook = /\.xls[xm]$/i.test(file?.name ?? "");
  const existing = audiences?.find((other) => foldName(other.name) === foldName(name));
  const listType = useQuery(
    trpc.lists.idType.queryOptions({ audience: existing?.id ?? "" }, { enabled: !!existing }),
  ).data?.idType;
  const idType = chosenType ?? listType ?? "user";

  const sending = useRef<AbortController>(null);
  useEffect(() => () => sending.current?.abort(), []);
  const start = useMutation({
    async mutationFn(chosen: File) {
      sending.current = new AbortController();
      const upload = await uploadFile(chosen, {
        route: "/lists/uploads",
        signal: sending.current.signal,
        onProgress: (bytes) => setSent(bytes / chosen.size),
        failureText: tFileFields("uploadFailed"),
      });
      return client.lists.import.mutate({
        uploadId: upload.id,
        name,
        idType: chosenType,
        encoding,
        sheet: (isWorkbook && sheet.trim()) || undefined,
        country: country || undefined,
        id: column.trim() || undefined,
        mode: existing ? mode : "create",
        expectedVersion: mode === "replace" ? existing?.version : undefined,
      });
    },
    onSuccess: ({ jobId }) => onStarted(jobId),
  });

  function chooseFile(chosen: File | null): void {
    setFile(chosen);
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
          <TextInput
            label={tFileFields("column")}
            placeholder={tFileFields("columnHint")}
            value={column}
            onChange={(event) => setColumn(event.target.value)}
          />
          {isWorkbook ? (
            <TextInput
              label={reading("sheet")}
              placeholder={tFileFields("automatic")}
              value={sheet}
              onChange={(event) => setSheet(event.target.value)}
            />
          ) : (
            <NativeSelect
              label={tFileFields("encoding")}
              data={encodingOptions(workspace?.defaultEncoding)}
              value={encoding ?? workspace?.defaultEncoding ?? "utf-8"}
              onChange={(event) => setEncoding(event.target.value)}
            />
          )}
        </Group>
        {idType === "phone" && (
          <NativeSelect
            label={tFields("country")}
            data={[{ value: "", label: tFields("defaultCountry") }, ...countryOptions(locale)]}
            value={country ?? ""}
            onChange={(event) => setCountry(event.target.value)}
          />
        )}
        {start.isPending && (
          <Progress value={100 * sent} animated aria-label={tFileFields("uploading")} />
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
