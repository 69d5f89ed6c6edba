import { NativeSelect, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTRPC } from "../../ui/trpc";
import { encodingOptions } from "./encodings";
import { uploadFile } from "./upload";

/** A file of IDs, and how it is to be read. */
export interface IdFile {
  file: File | null;
  column: string;
  sheet: string;
  encoding?: string;
}

export const NO_ID_FILE: IdFile = { file: null, column: "", sheet: "" };

interface IdUpload {
  /** From 0 to 1, while the file is being uploaded. */
  sent: number | undefined;

  /** Uploads the file, and returns the fields of a request that reads it. */
  send(
    file: File,
    draft: IdFile,
  ): Promise<{ uploadId: string; id?: string; sheet?: string; encoding?: string }>;
}

function isWorkbook(file: File | null): boolean {
  return /\.xls[xm]$/i.test(file?.name ?? "");
}

function isArchive(file: File | null): boolean {
  return /\.zip$/i.test(file?.name ?? "");
}

/** Uploads files of IDs to `route`. An upload stops if its form is closed. */
export function useIdUpload(route: string): IdUpload {
  const t = useTranslations("fileFields");
  const [sent, setSent] = useState<number>();
  const sending = useRef<AbortController>(null);
  useEffect(() => () => sending.current?.abort(), []);

  return {
    sent,
    async send(file, draft) {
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
        sheet: ((isWorkbook(file) || isArchive(file)) && draft.sheet.trim()) || undefined,
        encoding: draft.encoding,
      };
    },
  };
}

interface IdFileFieldsProps {
  value: IdFile;
  onChange(change: Partial<IdFile>): void;
}

/** A workbook's sheet or a text file's encoding. */
export function ReadingFields({ value, onChange }: IdFileFieldsProps): ReactNode {
  const t = useTranslations("fileFields");
  const usual = useQuery(useTRPC().workspace.get.queryOptions()).data?.defaultEncoding;
  return (
    <>
      {(isWorkbook(value.file) || isArchive(value.file)) && (
        <TextInput
          label={t(isArchive(value.file) ? "table" : "sheet")}
          placeholder={t("automatic")}
          value={value.sheet}
          onChange={(event) => onChange({ sheet: event.target.value })}
        />
      )}
      {!isWorkbook(value.file) && (
        <NativeSelect
          label={t("encoding")}
          data={encodingOptions(usual)}
          value={value.encoding ?? usual ?? "utf-8"}
          onChange={(event) => onChange({ encoding: event.target.value })}
        />
      )}
    </>
  );
}

/** The column that holds the IDs, and how to read the file. */
export function IdFileFields({ value, onChange }: IdFileFieldsProps): ReactNode {
  const t = useTranslations("fileFields");
  return (
    <>
      <TextInput
        label={t("column")}
        placeholder={t("columnHint")}
        value={value.column}
        onChange={(event) => onChange({ column: event.target.value })}
      />
      <ReadingFields value={value} onChange={onChange} />
    </>
  );
}
