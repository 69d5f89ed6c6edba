import { TextInput, type TextInputProps } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import type { ReactNode } from "react";

interface SearchInputProps extends Omit<TextInputProps, "label" | "onChange"> {
  /** Shown as the placeholder, and read out as the field's name. */
  label: string;
  onChange(text: string): void;
}

export function SearchInput({ label, onChange, ...props }: SearchInputProps): ReactNode {
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={16} />}
      onChange={({ currentTarget }) => onChange(currentTarget.value)}
      {...props}
    />
  );
}
