import {
  FileInput,
  Group,
  NativeSelect,
  Progress,
  SegmentedControl,
  Textarea,
  TextInput,
} from "@mantine/core";
import { IconFile } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { type IdSource, MOST_IDS_IN_REQUEST } from "@/server/shared/privacy";
import { useTRPC } from "../../ui/trpc";
import { encodingOptions } from "./encodings";
import { uploadFile } from "./upload";

interface Draft {
  way: "typed" | "file";
  text: string;
  file: File | null;
  column: string;
  encoding?: string;
  sheet?: string;
}

function isWorkbook(file: File | null): boolean {
  return /\.xls[xm]$/i.test(file?.name ?? "");
}

interface IdSourceForm {
  draft: Draft;
  /** The different lines that were typed. The server reads the IDs in each. */
  ids: string[];
  /** From 0 to 1, while the file is being uploaded. */
  sent: number | undefined;
  isReady: boolean;
  change(change: Partial<Draft>): void;
  /** Uploads the file, if that is the way chosen. */
  read(): Promise<IdSource>;
}

export function useIdSource(): IdSourceForm {
  const t = useTranslations("fileFields");
  const [draft, setDraft] = useState<Draft>({ way: "typed", text: "", file: null, column: "" });
  const [sent, setSent] = useState<number>();
  const sending = useRef<AbortController>(null);
  useEffect(() => () => sending.current?.abort(), []);
  const { way, text, file, column, encoding } = draft;
  const ids = [...new Set(text.split(/[\r\n]+/).map((line) => line.trim()))].filter(Boolean);

  async function read(): Promise<IdSource> {
    if (way === "typed" || !file) return { ids };
    sending.current = new AbortController();
    const upload = await uploadFile(file, {
      route: "/privacy/uploads",
      signal: sending.current.signal,
      onProgress: (bytes) => setSent(bytes / file.size),
      failureText: t("uploadFailed"),
    }).finally(() => setSent(undefined));
    const sheet = (isWorkbook(file) && draft.sheet?.trim()) || undefined;
    return { uploadId: upload.id, encoding, sheet, id: column.trim() || undefined };
  }

  return {
    draft,
    ids,
    sent,
    isReady: way === "file" ? file !== null : ids.length > 0 && ids.length <= MOST_IDS_IN_REQUEST,
    change: (change) => setDraft({ ...draft, ...change }),
    read,
  };
}

/** IDs that are typed, pasted or uploaded. */
export function IdSourceFields({ form, label }: { form: IdSourceForm; label: string }): ReactNode {
  const t = useTranslations("fileFields.ids");
  const lists = useTranslations("fileFields");
  const reading = useTranslations("fileFields");
  const usual = useQuery(useTRPC().workspace.get.queryOptions()).data?.defaultEncoding;
  const { draft, ids, sent, change } = form;
  return (
    <>
      <SegmentedControl<Draft["way"]>
        aria-label={t("way")}
        data={(["typed", "file"] as const).map((value) => ({ value, label: t(value) }))}
        value={draft.way}
        onChange={(way) => change({ way })}
      />
      {draft.way === "typed" ? (
        <Textarea
          data-autofocus
          label={label}
          description={t("hint")}
          inputWrapperOrder={["label", "input", "description", "error"]}
          error={ids.length > MOST_IDS_IN_REQUEST && t("tooMany", { limit: MOST_IDS_IN_REQUEST })}
          rows={5}
          autoComplete="off"
          spellCheck={false}
          value={draft.text}
          onChange={(event) => change({ text: event.target.value })}
        />
      ) : (
        <>
          <FileInput
            label={lists("file")}
            description={t("fileHint")}
            placeholder={lists("chooseFile")}
            leftSection={<IconFile size={16} />}
            value={draft.file}
            onChange={(file) => change({ file })}
          />
          <Group grow>
            <TextInput
              label={lists("column")}
              placeholder={lists("columnHint")}
              value={draft.column}
              onChange={(event) => change({ column: event.target.value })}
            />
            {isWorkbook(draft.file) ? (
              <TextInput
                label={reading("sheet")}
                placeholder={lists("automatic")}
                value={draft.sheet ?? ""}
                onChange={(event) => change({ sheet: event.target.value })}
              />
            ) : (
              <NativeSelect
                label={lists("encoding")}
                data={encodingOptions(usual)}
                value={draft.encoding ?? usual ?? "utf-8"}
                onChange={(event) => change({ encoding: event.target.value })}
              />
            )}
          </Group>
          {sent !== undefined && (
            <Progress value={100 * sent} animated aria-label={lists("uploading")} />
          )}
        </>
      )}
    </>
  );
}
