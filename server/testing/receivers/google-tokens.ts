// Google's OAuth server, as a service account meets it.
import { generateKeyPairSync, randomUUID, verify } from "node:crypto";
import { once } from "es-toolkit";

const EMAIL = "corral@example.iam.gserviceaccount.com";

// An RSA key takes long to make, so all stand-ins share one.
const keys = once(() => generateKeyPairSync("rsa", { modulusLength: 2048 }));

export function keyFileFor(tokenUri: string): string {
  const private_key = keys().privateKey.export({ type: "pkcs8", format: "pem" });
  const file = { type: "service_account", client_email: EMAIL, private_key, token_uri: tokenUri };
  return JSON.stringify({ ...file, private_key_id: "1a2b" }, null, 2);
}

function isSound(assertion: string, tokenUri: string): boolean {
  const [header = "", claims = "", signature = ""] = assertion.split(".");
  const signed = Buffer.from(`${header}.${claims}`);
  if (!verify("sha256", signed, keys().publicKey, Buffer.from(signature, "base64url")))
    return false;
  const read = (part: string) => JSON.parse(Buffer.from(part, "base64url").toString());
  const { iss, aud, scope, iat, exp } = read(claims);
  return (
    read(header).alg === "RS256" &&
    iss === EMAIL &&
    aud === tokenUri &&
    scope === "https://www.googleapis.com/auth/datamanager" &&
    Math.abs(iat - Date.now() / 1000) < 300 &&
    exp > iat &&
    exp - iat <= 3600
  );
}

/** Adds the token that it grants to `live`. */
export function answerTokenRequest(tokenUri: string, body: string, live: Set<string>): Response {
  const form = new URLSearchParams(body);
  if (form.get("grant_type") !== "urn:ietf:params:oauth:grant-type:jwt-bearer")
    return Response.json({ error: "unsupported_grant_type" }, { status: 400 });
  if (!isSound(form.get("assertion") ?? "", tokenUri))
    return Response.json({ error: "invalid_grant" }, { status: 400 });
  const access_token = `ya29.${randomUUID()}`;
  live.add(access_token);
  return Response.json({ access_token, expires_in: 3599, token_type: "Bearer" });
}
