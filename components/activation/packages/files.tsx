import { Button, Group, Stack, Text } from "@mantine/core";
import { IconDownload, IconFile } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { HASH_NAMES } from "@/server/shared/identifiers";
import type { Package } from "@/server/shared/packages";
import { CopyIcon } from "../../ui/copy";
import { Hint } from "../../ui/text";
import { useFormat } from "../../ui/use-format";
import { useMayExport } from "../use-may-export";

const DIGITS_SHOWN = 10;

function Checksum({ name, digest }: { name: string; digest: string }): ReactNode {
  const t = useTranslations("packages.files");
  return (
    <Group gap={6} wrap="nowrap">
      <Hint ff="monospace" title={digest}>
        {name} {digest.slice(0, DIGITS_SHOWN)}…
      </Hint>
      <CopyIcon text={digest} label={t("copyChecksum", { name })} />
    </Group>
  );
}

export function Files({ item }: { item: Package }): ReactNode {
  const t = useTranslations("packages.files");
  const format = useFormat();
  const mayDownload = useMayExport()(item);
  const { id, files, label } = item;
  const hasRows = item.moreIds.length > 0;
  const notes = [
    files.length > 1 && t("inParts", { count: files.length }),
    label && t(hasRows ? "header" : "label", { label }),
  ].filter(Boolean);
  return (
    <Stack
      gap={6}
      bg="var(--page)"
      bdrs="md"
      px="sm"
      py={8}
      mah={260}
      style={{ overflowY: "auto" }}
    >
      {files.map((file, index) => (
        <Group key={file.name} gap="4px 14px">
          <Group gap={8} flex={1} miw={260} wrap="nowrap">
            <IconFile size={16} color="var(--mantine-color-dimmed)" aria-hidden />
            <Text size="sm" title={file.name} truncate>
              {file.name}
            </Text>
            <Hint flex="none">
              {t(hasRows ? "sizeInRows" : "size", {
                count: file.lines,
                size: format.bytes(file.bytes),
              })}
            </Hint>
          </Group>
          {file.md5 && <Checksum name={HASH_NAMES.md5} digest={file.md5} />}
          <Checksum name={HASH_NAMES.sha256} digest={file.sha256} />
          {mayDownload && (
            <Button
              component="a"
              href={`/api/v1/packages/${id}/file?part=${index + 1}`}
              aria-label={t("downloadFile", { name: file.name })}
              size="xs"
              variant="default"
              leftSection={<IconDownload size={15} />}
            >
              {t("download")}
            </Button>
          )}
        </Group>
      ))}
      {notes.length > 0 && <Hint>{notes.join(" ")}</Hint>}
    </Stack>
  );
}
