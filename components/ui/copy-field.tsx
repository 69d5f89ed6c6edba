import { ActionIcon, Group, TextInput } from "@mantine/core";
import { IconEye, IconEyeOff } from "@tabler/icons-react";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { CopyIcon } from "./copy";
import { Hint } from "./text";

interface CopyFieldProps {
  label: string;
  value: string;
  /** Masks the value until the person asks to see it. */
  secret?: boolean;
}

/** A value to paste elsewhere, on one line with its name. */
export function CopyField({ label, value, secret }: CopyFieldProps): ReactNode {
  const t = useTranslations("ui");
  const [isShown, setShown] = useState(!secret);
  return (
    <Group gap={6} wrap="nowrap" miw={0}>
      <Hint w={112} flex="none" aria-hidden>
        {label}
      </Hint>
      <TextInput
        flex={1}
        size="xs"
        readOnly
        aria-label={label}
        value={isShown ? value : "•".repeat(24)}
        onFocus={(event) => isShown && event.target.select()}
      />
      {secret && (
        <ActionIcon
          variant="default"
          aria-label={t("showNamed", { name: label })}
          aria-pressed={isShown}
          onClick={() => setShown(!isShown)}
        >
          {isShown ? <IconEyeOff size={15} /> : <IconEye size={15} />}
        </ActionIcon>
      )}
      <CopyIcon text={value} label={t("copyNamed", { name: label })} />
    </Group>
  );
}
