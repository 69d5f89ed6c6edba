// A service account's key file, and the access tokens that are had for it.

import { createPrivateKey } from "node:crypto";
import { attempt } from "es-toolkit";
import { SignJWT } from "jose";
import { z } from "zod";
import type { Access } from "../kit/define";
import { Denied } from "../kit/failures";
import { addressSchema } from "../kit/fields";
import { describeReply, failureOf, parseReply, request } from "../kit/request";
import type { Grant } from "../kit/tokens";

const SCOPE = "https://www.googleapis.com/auth/datamanager";

const contentSchema = z.object({
  type: z.literal("service_account"),
  client_email: z.string().min(1),
  private_key: z
    .string()
    .transform((text) => createPrivateKey(text))
    .refine(({ asymmetricKeyType }) => asymmetricKeyType === "rsa"),
  private_key_id: z.string().optional(),
  token_uri: addressSchema,
});

/** Drops the parser's own complaint, which could quote the key. */
function readKeyFile(text: string): z.output<typeof contentSchema> | null {
  return attempt(() => contentSchema.parse(JSON.parse(text)))[1];
}

const NO_KEY_FILE = "Must be the whole JSON key file of a service account";

export const keyFileSchema: z.ZodString = z
  .string()
  .trim()
  .max(20_000)
  .refine((text) => readKeyFile(text) !== null, NO_KEY_FILE);

const grantSchema = z.object({ access_token: z.string().min(1), expires_in: z.number() });

export async function grantToken(access: Pick<Access, "signal">, keyFile: string): Promise<Grant> {
  const key = readKeyFile(keyFile);
  if (!key) throw new Denied(NO_KEY_FILE);
  const now = Math.floor(Date.now() / 1000);
  const assertion = await new SignJWT({ scope: SCOPE })
    .setProtectedHeader({ alg: "RS256", typ: "JWT", kid: key.private_key_id })
    .setIssuer(key.client_email)
    .setAudience(key.token_uri)
    .setIssuedAt(now)
    .setExpirationTime(now + 3600)
    .sign(key.private_key);
  const reply = await request(access, key.token_uri, {
    method: "POST",
    body: new URLSearchParams({
      grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer",
      assertion,
    }),
  });
  // OAuth answers a deleted key or account with HTTP 400.
  if (reply.status === 400) throw new Denied(describeReply(reply));
  if (!reply.ok) throw failureOf(reply);
  // A reply of another shape is quoted in the failure, and this one may hold a token.
  const grant = parseReply({ ...reply, text: "" }, grantSchema);
  return { accessToken: grant.access_token, lifetimeSeconds: grant.expires_in };
}
