import { Button, FileButton, Progress, Stack, Text, ThemeIcon } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconUpload } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useEffect, useState } from "react";
import type { Upload } from "@/server/shared/imports";
import { uploadFile } from "../../fields/files/upload";
import { ErrorState } from "../../ui/states";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import classes from "./imports.module.css";

interface Transfer {
  file: File;
  controller: AbortController;
}

interface UploadStepProps {
  /** What the file should hold, if not users. */
  hint?: string;
  onUploaded(upload: Upload): void;
}

export function UploadStep({ hint, onUploaded }: UploadStepProps): ReactNode {
  const t = useTranslations("imports.upload");
  const format = useFormat();
  const [transfer, setTransfer] = useState<Transfer>();
  const [sent, setSent] = useState(0);
  const [error, setError] = useState<unknown>();
  const [over, setOver] = useState(false);

  useEffect(() => () => transfer?.controller.abort(), [transfer]);

  async function start(file: File | null | undefined): Promise<void> {
    if (!file || transfer) return;
    const controller = new AbortController();
    const { signal } = controller;
    setTransfer({ file, controller });
    setSent(0);
    setError(undefined);
    try {
      onUploaded(await uploadFile(file, { signal, onProgress: setSent, failureText: t("broken") }));
    } catch (failure) {
      if (!signal.aborted) setError(failure);
    }
    setTransfer(undefined);
  }

  // The whole window takes the file: a near miss would otherwise make the browser open it.
  useWindowEvent("dragover", (event) => {
    event.preventDefault();
    setOver(true);
  });
  useWindowEvent("dragleave", () => setOver(false));
  useWindowEvent("drop", (event) => {
    event.preventDefault();
    setOver(false);
    const files = event.dataTransfer?.files ?? [];
    if (files.length > 1) setError(new Error(t("oneFile")));
    else start(files[0]);
  });

  return (
    <>
      {error ? <ErrorState error={error} /> : null}
      <Stack className={classes.dropzone} data-over={over || undefined} align="center" gap="xs">
        <ThemeIcon variant="light" size={48} radius="xl">
          <IconUpload />
        </ThemeIcon>
        <Text fw={600} maw="100%" truncate>
          {transfer?.file.name ?? t("drop")}
        </Text>
        {transfer ? (
          <>
            <Progress
              w={360}
              maw="100%"
              value={(100 * sent) / (transfer.file.size || 1)}
              aria-label={t("progress")}
            />
            <Hint size="sm">
              {t("sent", { sent: format.bytes(sent), total: format.bytes(transfer.file.size) })}
            </Hint>
            <Button variant="default" onClick={() => transfer.controller.abort()}>
              {t("cancel")}
            </Button>
          </>
        ) : (
          <>
            <Hint size="sm" ta="center" maw={520}>
              {hint ?? t("hint")}
            </Hint>
            <FileButton onChange={start}>
              {(props) => (
                <Button mt="xs" {...props}>
                  {t("choose")}
                </Button>
              )}
            </FileButton>
          </>
        )}
      </Stack>
    </>
  );
}
