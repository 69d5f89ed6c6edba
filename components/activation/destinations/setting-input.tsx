import { Checkbox, NativeSelect, Stack, Textarea, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import type { SettingField } from "@/server/shared/destinations";
import type { SettingsDraft } from "./settings-draft";
import { useWords } from "./use-platforms";

/** Password managers go by marks of their own, and would offer the password to Corral itself. */
const NO_AUTOFILL = {
  autoComplete: "off",
  spellCheck: false,
  "data-1p-ignore": true,
  "data-bwignore": true,
  "data-lpignore": true,
};

interface SettingInputProps {
  field: SettingField;
  value: SettingsDraft[string] | undefined;
  /** For a secret that is stored: whether it stays if the field is left empty. */
  stored?: "kept" | "neededAgain";
  onChange(value: SettingsDraft[string]): void;
}

/** One of a platform's settings, drawn from the server's description of it. */
export function SettingInput({ field, value, stored, onChange }: SettingInputProps): ReactNode {
  const t = useTranslations("destinations.form");
  const words = useWords();
  const { kind, choices, isRequired, isSecret } = field;
  const named = { label: words(field.label), description: field.help && words(field.help) };
  if (kind === "boolean") {
    return (
      <Checkbox
        {...named}
        checked={value === true}
        onChange={(event) => onChange(event.target.checked)}
      />
    );
  }

  const isCleared = value === null;
  const shared = {
    ...named,
    required: stored ? stored === "neededAgain" && !isCleared : isRequired,
    disabled: isCleared,
    value: String(value ?? ""),
    onChange: (event: { target: { value: string } }) => onChange(event.target.value),
  };
  if (kind === "choice") {
    const data = choices.map((choice) => ({ value: choice.value, label: words(choice.label) }));
    const blank = field.default === null ? [{ value: "", label: "–" }] : [];
    return <NativeSelect {...shared} data={[...blank, ...data]} />;
  }

  const placeholder = stored && !isCleared ? t(stored) : String(field.default ?? "");
  // An optional secret's help says what leaving it empty does, which is not so while one is stored.
  const description = stored && !isRequired && !isCleared ? null : named.description;
  const typed = { ...shared, ...NO_AUTOFILL, placeholder, description };
  return (
    <Stack gap={6}>
      {kind === "longText" ? (
        <Textarea {...typed} rows={3} />
      ) : isSecret ? (
        // Browsers ignore "off" on a password field, but fill none that asks for a new one.
        <TextInput {...typed} type="password" autoComplete="new-password" />
      ) : (
        <TextInput {...typed} type={kind} />
      )}
      {stored && !isRequired && (
        <Checkbox
          size="xs"
          label={t("clear", { name: named.label })}
          checked={isCleared}
          onChange={(event) => onChange(event.target.checked ? null : "")}
        />
      )}
    </Stack>
  );
}
