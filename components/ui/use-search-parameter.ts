import { useSearchParams } from "next/navigation";
import type { z } from "zod";

/** Parses JSON from the address. Invalid text gives undefined, so that the form opens with its defaults. */
export function parseParameter<Value>(
  schema: z.ZodType<Value>,
  text: string | null,
): Value | undefined {
  try {
    return schema.parse(JSON.parse(text ?? ""));
  } catch {
    return undefined;
  }
}

/** State kept in the address, so that it survives a reload and can be linked to. */
export function useSearchParameter(name: string): [string | null, (value: string | null) => void] {
  function set(value: string | null): void {
    const url = new URL(window.location.href);
    if (value === null) {
      url.searchParams.delete(name);
    } else {
      url.searchParams.set(name, value);
    }
    window.history.replaceState(null, "", url);
  }
  return [useSearchParams().get(name), set];
}
