import type { Environment } from "#platform/config/settings";
import { CorralError } from "#shared/errors";
import { type Role, roleSchema } from "#shared/scopes";

export interface OidcSettings {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  /** What the sign-in button calls the provider. */
  readonly name: string | undefined;
  /** Who gets an account without an invitation. Unset, nobody does. */
  readonly admitted: { readonly domains: readonly string[]; readonly role: Role } | undefined;
  /** For a provider that controls its addresses but sends no `email_verified`. */
  readonly trustsEmail: boolean;
}

const PREFIX = "CORRAL_OIDC_";

/** Undefined when no variable is set. Half a configuration stops the start. */
export function readOidcSettings(env: Environment = process.env): OidcSettings | undefined {
  if (!Object.entries(env).some(([name, value]) => name.startsWith(PREFIX) && value)) {
    return undefined;
  }
  const optional = (name: string): string | undefined => env[PREFIX + name] || undefined;
  function required(name: string, expected?: string, isValid = (_text: string) => true): string {
    const given = optional(name);
    if (given === undefined) throw new CorralError("oidc.missingSetting", { name: PREFIX + name });
    if (!isValid(given)) {
      throw new CorralError("oidc.badSetting", {
        name: PREFIX + name,
        given,
        expected: expected ?? "",
      });
    }
    return given;
  }

  const issuer = required(
    "ISSUER",
    "https://id.example.com",
    (text) => /^https?:\/\//.test(text) && URL.canParse(text),
  );
  const admitsDomains = (optional("DOMAINS") ?? optional("ROLE")) !== undefined;
  return {
    issuer: issuer.replace(/\/$/, ""),
    clientId: required("CLIENT_ID"),
    clientSecret: required("CLIENT_SECRET"),
    name: optional("NAME"),
    admitted: admitsDomains
      ? {
          domains: required("DOMAINS", "example.com,example.org", (text) => !/[@*]/.test(text))
            .split(",")
            .map((domain) => domain.trim().toLowerCase()),
          role: required(
            "ROLE",
            roleSchema.options.join(", "),
            (text) => roleSchema.safeParse(text).success,
          ) as Role,
        }
      : undefined,
    trustsEmail:
      optional("TRUST_EMAIL") !== undefined &&
      required("TRUST_EMAIL", "true, false", (text) => /^(true|false)$/.test(text)) === "true",
  };
}
