import { z } from "zod";

export const PASSWORD_LENGTH = { min: 8, max: 128 } as const;

export const setupSchema = z.strictObject({
  token: z.string().max(200),
  name: z.string().trim().min(1).max(100),
  email: z.string().trim().toLowerCase().pipe(z.email()),
  password: z.string().min(PASSWORD_LENGTH.min).max(PASSWORD_LENGTH.max),
});
export type Setup = z.infer<typeof setupSchema>;
