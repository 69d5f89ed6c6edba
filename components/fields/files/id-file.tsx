import { NativeSelect, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTRPC } from "../../ui/trpc";
import { encodingOptions } from "./encodings";
import { uploadFile } from "./upload";

/** A file of IDs, and how it is to be read. */
interface Draft {
  file: File | null;
  column: string;
  sheet: string;
  encoding?: string;
}

export interface IdFile extends Draft {
  /** From 0 to 1, while the file is being uploaded. */
  sent: number | undefined;
  change(change: Partial<Draft>): void;
  /** Uploads the file, and returns the fields of a request that reads it. */
  upload(file: File): Promise<{ uploadId: string; id?: string; sheet?: string; encoding?: string }>;
}

function isWorkbook(file: File | null): boolean {
  return /\.xls[xm]$/i.test(file?.name ?? "");
}

/** The state of a form's file of IDs. `route` takes the upload, which stops if the form is closed. */
export function useIdFile(route: string): IdFile {
  const t = useTranslations("fileFields");
  const [draft, setDraft] = useState<Draft>({ file: null, column: "", sheet: "" });
  const [sent, setSent] = useState<number>();
  const sending = useRef<AbortController>(null);
  useEffect(() => () => sending.current?.abort(), []);

  return {
    ...draft,
    sent,
    change: (change) => setDraft({ ...draft, ...change }),
    async upload(file) {
      sending.current = new AbortController();
      setSent(0);
      const { id } = await uploadFile(file, {
        route,
        signal: sending.current.signal,
        onProgress: (bytes) => setSent(bytes / file.size),
        failureText: t("uploadFailed"),
      }).finally(() => setSent(undefined));
      return {
        uploadId: id,
        id: draft.column.trim() || undefined,
        sheet: (isWorkbook(file) && draft.sheet.trim()) || undefined,
        encoding: draft.encoding,
      };
    },
  };
}

/** The column that holds the IDs, and a workbook's sheet or a text file's encoding. */
export function IdFileFields({ form }: { form: IdFile }): ReactNode {
  const t = useTranslations("fileFields");
  const usual = useQuery(useTRPC().workspace.get.queryOptions()).data?.defaultEncoding;
  return (
    <>
      <TextInput
        label={t("column")}
        placeholder={t("columnHint")}
        value={form.column}
        onChange={(event) => form.change({ column: event.target.value })}
      />
      {isWorkbook(form.file) ? (
        <TextInput
          label={t("sheet")}
          placeholder={t("automatic")}
          value={form.sheet}
          onChange={(event) => form.change({ sheet: event.target.value })}
        />
      ) : (
        <NativeSelect
          label={t("encoding")}
          data={encodingOptions(usual)}
          value={form.encoding ?? usual ?? "utf-8"}
          onChange={(event) => form.change({ encoding: event.target.value })}
        />
      )}
    </>
  );
}
