// The settings that lead to a server. They have the names and the schemas of a connection's.

import { postgresSettingsSchema } from "#shared/connections";
import { printable } from "#shared/text";
import type { Field, Fields } from "./define";

const { host, database, user, tls, ca } = postgresSettingsSchema.shape;

export const loginFields = {
  host: { schema: host, label: { en: "Host", zh: "主机" }, isPlace: true },
  database: { schema: database, label: { en: "Database", zh: "数据库" }, isPlace: true },
  user: { schema: user, label: { en: "User", zh: "用户名" } },
  password: {
    schema: printable(2000).optional(),
    label: { en: "Password", zh: "密码" },
    isSecret: true,
  },
  tls: {
    schema: tls,
    label: { en: "TLS", zh: "TLS" },
    choices: {
      off: { en: "Off", zh: "关闭" },
      encrypt: { en: "Encrypt, with any certificate", zh: "加密，接受任何证书" },
      verify: { en: "Encrypt, and check the certificate", zh: "加密并校验证书" },
    },
  },
  ca: {
    schema: ca,
    label: { en: "Private authority", zh: "私有证书颁发机构" },
    help: {
      en: "Its certificates, as PEM. Where the server’s certificate is checked, only these are then trusted.",
      zh: "PEM 格式的证书。校验服务器证书时，将只信任这些证书。",
    },
    isLong: true,
    isAdvanced: true,
  },
} as const satisfies Fields;

export function portField<Schema extends Field["schema"]>(
  schema: Schema,
): Field & { schema: Schema } {
  return { schema, label: { en: "Port", zh: "端口" }, isPlace: true };
}
