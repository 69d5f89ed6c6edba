import { NumberInput, type NumberInputProps } from "@mantine/core";
import type { ReactNode } from "react";

type WholeNumberInputProps = Omit<NumberInputProps, "value" | "onChange"> & {
  /** Null while the field is empty. */
  value: number | null;
  onChange(value: number | null): void;
};

export function WholeNumberInput({ value, onChange, ...props }: WholeNumberInputProps): ReactNode {
  return (
    <NumberInput
      hideControls
      allowDecimal={false}
      allowNegative={false}
      thousandSeparator=","
      inputWrapperOrder={["label", "input", "description", "error"]}
      {...props}
      value={value ?? ""}
      onChange={(typed) => onChange(typed === "" ? null : Number(typed))}
    />
  );
}
