import { ActionIcon, Box, Code, Tooltip } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";

/** `navigator.clipboard` is missing on plain HTTP, where a self-hosted server often lives. */
async function copyText(text: string): Promise<void> {
  if (navigator.clipboard) {
    return navigator.clipboard.writeText(text);
  }
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  window.addEventListener("copy", fill, { capture: true, once: true });
  document.execCommand("copy");
}

export function CopyIcon({ text, label }: { text: string; label?: string }): ReactNode {
  const t = useTranslations("ui");
  const [copied, setCopied] = useState(false);
  const reset = useTimeout(() => setCopied(false), 1500);

  async function copy(): Promise<void> {
    await copyText(text);
    setCopied(true);
    reset.start();
  }

  return (
    <Tooltip label={copied ? t("copied") : (label ?? t("copy"))}>
      <ActionIcon variant="default" aria-label={label ?? t("copy")} onClick={copy}>
        {copied ? <IconCheck size={15} /> : <IconCopy size={15} />}
      </ActionIcon>
    </Tooltip>
  );
}

interface CodeBlockProps {
  code: string;
  label?: string;
  /** Scrolls sideways, for code whose indentation matters. */
  keepLines?: boolean;
}

export function CodeBlock({ code, label, keepLines }: CodeBlockProps): ReactNode {
  return (
    <Box pos="relative">
      <Code
        block
        bg="var(--page)"
        pr={44}
        py={11}
        tabIndex={keepLines ? 0 : undefined}
        style={
          keepLines ? { maxHeight: "55vh" } : { whiteSpace: "pre-wrap", overflowWrap: "anywhere" }
        }
      >
        {code}
      </Code>
      <Box pos="absolute" top={6} right={6}>
        <CopyIcon text={code} label={label} />
      </Box>
    </Box>
  );
}
