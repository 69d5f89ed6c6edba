// Settings that several platforms have.

import { z } from "zod";

export const addressSchema: z.ZodURL = z
  .url({ protocol: /^https?$/ })
  .max(2000)
  .refine((text) => !/^\w+:\/\/[^/]*@/.test(text), "Must not hold a user or a password");

/** As it is pasted: spaces around it are dropped. It has to fit in a header. */
export const tokenSchema: z.ZodString = z
  .string()
  .trim()
  .regex(/^[ -~]{1,4000}$/, "Must be one line of ASCII text");
