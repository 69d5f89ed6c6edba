import { useState } from "react";
import type { z } from "zod";
import { parseParameter, useSearchParameter } from "../../ui/use-search-parameter";

/** A part of the form, copied into the address so that an analysis can be reloaded and shared. */
export function useStored<Value extends object>(
  name: string,
  schema: z.ZodType<Value>,
  fallback: unknown,
): [Value, (change: Partial<Value>) => void] {
  const [stored, store] = useSearchParameter(name);
  const [value, setValue] = useState(
    () => parseParameter(schema, stored) ?? schema.parse(fallback),
  );
  function change(fields: Partial<Value>): void {
    const next = { ...value, ...fields };
    setValue(next);
    store(JSON.stringify(next));
  }
  return [value, change];
}
