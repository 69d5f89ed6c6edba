import { FileInput, Group, Progress, SegmentedControl, Textarea } from "@mantine/core";
import { IconFile } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { type IdSource, MOST_IDS_IN_REQUEST } from "@/server/shared/privacy";
import { type IdFile, IdFileFields, NO_ID_FILE, useIdUpload } from "./id-file";

interface Draft extends IdFile {
  way: "typed" | "file";
  text: string;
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
  const [draft, setDraft] = useState<Draft>({ ...NO_ID_FILE, way: "typed", text: "" });
  const { sent, send } = useIdUpload("/privacy/uploads");
  const { way, text, file } = draft;
  const ids = [...new Set(text.split(/[\r\n]+/).map((line) => line.trim()))].filter(Boolean);

  return {
    draft,
    ids,
    sent,
    isReady: way === "file" ? file !== null : ids.length > 0 && ids.length <= MOST_IDS_IN_REQUEST,
    change: (change) => setDraft({ ...draft, ...change }),
    read: async () => (way === "file" && file ? send(file, draft) : { ids }),
  };
}

/** IDs that are typed, pasted or uploaded. */
export function IdSourceFields({ form, label }: { form: IdSourceForm; label: string }): ReactNode {
  const t = useTranslations("fileFields");
  const { draft, ids, sent, change } = form;
  return (
    <>
      <SegmentedControl<Draft["way"]>
        aria-label={t("ids.way")}
        data={(["typed", "file"] as const).map((value) => ({ value, label: t(`ids.${value}`) }))}
        value={draft.way}
        onChange={(way) => change({ way })}
      />
      {draft.way === "typed" ? (
        <Textarea
          data-autofocus
          label={label}
          description={t("ids.hint")}
          inputWrapperOrder={["label", "input", "description", "error"]}
          error={
            ids.length > MOST_IDS_IN_REQUEST && t("ids.tooMany", { limit: MOST_IDS_IN_REQUEST })
          }
          rows={5}
          autoComplete="off"
          spellCheck={false}
          value={draft.text}
          onChange={(event) => change({ text: event.target.value })}
        />
      ) : (
        <>
          <FileInput
            label={t("file")}
            description={t("ids.fileHint")}
            placeholder={t("chooseFile")}
            leftSection={<IconFile size={16} />}
            value={draft.file}
            onChange={(file) => change({ file })}
          />
          <Group grow>
            <IdFileFields value={draft} onChange={change} />
          </Group>
          {sent !== undefined && (
            <Progress value={100 * sent} animated aria-label={t("uploading")} />
          )}
        </>
      )}
    </>
  );
}
