import { z } from "zod";

/** The form in which tag keys, column names and audience names are compared. */
export function foldName(text: string): string {
  return text.trim().normalize("NFC").toLowerCase();
}

export function printable(longest: number): z.ZodString {
  return z
    .string()
    .max(longest)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "Must be one line of printable text");
}
