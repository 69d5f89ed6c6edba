import { FileInput, Group, Progress, SegmentedControl } from "@mantine/core";
import { IconFile } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { NO_ID_FILE, ReadingFields, useIdUpload } from "../../fields/files/id-file";
import { IfCan } from "../../ui/visitor";
import { PreviewDialog } from "./preview-dialog";
import { TypesField } from "./types-field";

const WAYS = ["rule", "pairs"] as const;

/** Merges once, by a rule or from a file of pairs. `types` are those that are chosen at first. */
export function MergeDialog({ types, onClose }: { types: string[]; onClose(): void }): ReactNode {
  const t = useTranslations("identity.merge");
  const tFile = useTranslations("fileFields");
  const [way, setWay] = useState<(typeof WAYS)[number]>("rule");
  const [by, setBy] = useState(types);
  const [pairs, setPairs] = useState(NO_ID_FILE);
  const { sent, send } = useIdUpload("/uploads");
  const file = way === "pairs" && pairs.file;
  return (
    <PreviewDialog
      title={t("title")}
      disabled={way === "rule" ? by.length === 0 : !file}
      prepare={() => (file ? send(file, pairs) : { by })}
      onClose={onClose}
    >
      <IfCan scope="imports:write">
        <SegmentedControl
          aria-label={t("way")}
          data={WAYS.map((value) => ({ value, label: t(value) }))}
          value={way}
          onChange={setWay}
        />
      </IfCan>
      {way === "rule" ? (
        <TypesField value={by} onChange={setBy} />
      ) : (
        <>
          <FileInput
            label={tFile("file")}
            description={t("fileHint")}
            placeholder={tFile("chooseFile")}
            leftSection={<IconFile size={16} />}
            value={pairs.file}
            onChange={(chosen) => setPairs({ ...pairs, file: chosen })}
          />
          <Group grow>
            <ReadingFields value={pairs} onChange={(change) => setPairs({ ...pairs, ...change })} />
          </Group>
          {sent !== undefined && (
            <Progress value={100 * sent} animated aria-label={tFile("uploading")} />
          )}
        </>
      )}
    </PreviewDialog>
  );
}
