import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";

function keyFrom(secret: string): Buffer {
  return Buffer.from(hkdfSync("sha256", secret, "", "package links", 32));
}

export function hashToken(token: string): string {
  return hash("sha256", token);
}

export function createToken(secret: string): { tokenHash: string; tokenEncrypted: string } {
  const token = randomBytes(32).toString("base64url");
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, keyFrom(secret), nonce);
  const sealed = Buffer.concat([cipher.update(token), cipher.final()]);
  const parts = [nonce, sealed, cipher.getAuthTag()].map((part) => part.toString("base64url"));
  return { tokenHash: hashToken(token), tokenEncrypted: parts.join(".") };
}

/** Nothing if the secret has changed since. The link itself still works; it just cannot be shown. */
export function revealToken(secret: string, encrypted: string): string | undefined {
  const [nonce = "", sealed = "", tag = ""] = encrypted.split(".");
  try {
    const decipher = createDecipheriv(CIPHER, keyFrom(secret), Buffer.from(nonce, "base64url"));
    decipher.setAuthTag(Buffer.from(tag, "base64url"));
    return decipher.update(sealed, "base64url", "utf8") + decipher.final("utf8");
  } catch {
    return undefined;
  }
}
