import { Input, SegmentedControl } from "@mantine/core";
import type { ReactNode } from "react";

interface ChoiceFieldProps<Value extends string> {
  label: string;
  size?: "xs";
  w?: number;
  options: readonly Value[];
  nameOf(value: Value): string;
  value: Value;
  onChange(value: Value): void;
}

/** A few choices side by side, under a label. */
export function ChoiceField<Value extends string>(props: ChoiceFieldProps<Value>): ReactNode {
  const { label, w, options, nameOf, ...control } = props;
  return (
    <Input.Wrapper size={props.size} w={w} label={label} labelElement="div">
      <SegmentedControl<Value>
        display="flex"
        aria-label={label}
        data={options.map((value) => ({ value, label: nameOf(value) }))}
        {...control}
      />
    </Input.Wrapper>
  );
}
