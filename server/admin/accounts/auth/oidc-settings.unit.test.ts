import { expect, test } from "vitest";
import { readOidcSettings } from "./oidc-settings";

test("OIDC settings that leave a doubt stop the start", () => {
  const env = {
    CORRAL_OIDC_ISSUER: "https://id.example.com/",
    CORRAL_OIDC_CLIENT_ID: "corral",
    CORRAL_OIDC_CLIENT_SECRET: "secret",
  };
  expect(readOidcSettings({})).toBeUndefined();
  expect(readOidcSettings(env)).toMatchObject({ admitted: undefined, trustsEmail: false });
  expect(() => readOidcSettings({ ...env, CORRAL_OIDC_CLIENT_ID: "" })).toThrow("CLIENT_ID");
  expect(() => readOidcSettings({ ...env, CORRAL_OIDC_DOMAINS: "example.com" })).toThrow("ROLE");
  expect(() => readOidcSettings({ ...env, CORRAL_OIDC_ROLE: "viewer" })).toThrow("DOMAINS");
  expect(() =>
    readOidcSettings({ ...env, CORRAL_OIDC_DOMAINS: "example.com", CORRAL_OIDC_ROLE: "owner" }),
  ).toThrow("owner");
});
