// Secrets that Corral must be able to show or use again are stored encrypted under `CORRAL_SECRET`.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";

/** Each purpose has a key of its own. */
export type Purpose = "package links" | "webhooks" | "connections" | "destinations";

function keyFrom(secret: string, purpose: Purpose): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, "", purpose, 32));
}

export function seal(secret: string, purpose: Purpose, text: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, keyFrom(secret, purpose), nonce);
  const sealed = Buffer.concat([cipher.update(text), cipher.final()]);
  return [nonce, sealed, cipher.getAuthTag()].map((part) => part.toString("base64url")).join(".");
}

/** Returns undefined if `CORRAL_SECRET` has changed since the text was sealed. */
export function unseal(secret: string, purpose: Purpose, encrypted: string): string | undefined {
  const [nonce = "", sealed = "", tag = ""] = encrypted.split(".");
  try {
    const decipher = createDecipheriv(
      CIPHER,
      keyFrom(secret, purpose),
      Buffer.from(nonce, "base64url"),
    );
    decipher.setAuthTag(Buffer.from(tag, "base64url"));
    return decipher.update(sealed, "base64url", "utf8") + decipher.final("utf8");
  } catch {
    return undefined;
  }
}
