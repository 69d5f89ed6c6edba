import type { z } from "zod";
import type { Field } from "./define";
import { addressSchema } from "./fields";

/** The address leaves out the API's version, so that a stored destination moves on with Corral's code. */
export function endpointField(address: string): Field & { schema: z.ZodDefault<z.ZodURL> } {
  return {
    schema: addressSchema.default(address),
    label: { en: "API address", zh: "API 地址" },
    help: {
      en: "Change it only to go through a gateway of your own. The credentials are sent to it.",
      zh: "仅在需要经过自有网关时修改。凭据会发送到该地址。",
    },
    isAdvanced: true,
    isPlace: true,
  };
}

export type Query = Readonly<Record<string, string | undefined>>;

/** Keeps the endpoint's own path, which a gateway may have. Parameters without a value are left out. */
export function urlAt(endpoint: string, path: string, query: Query = {}): URL {
  const url = new URL(endpoint);
  url.pathname = url.pathname.replace(/\/+$/, "") + path;
  for (const [name, value] of Object.entries(query))
    if (value !== undefined) url.searchParams.set(name, value);
  return url;
}
