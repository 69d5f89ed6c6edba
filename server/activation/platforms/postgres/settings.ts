import { postgresSettingsSchema } from "#shared/connections";
import { printable } from "#shared/text";
import type { Fields, SettingsOf } from "../kit/define";
import { loginFields, portField } from "../kit/login";

const { host, database, user, password, tls, ca } = loginFields;

export const fields = {
  host,
  port: portField(postgresSettingsSchema.shape.port),
  database,
  schema: {
    schema: printable(63).min(1).default("public"),
    label: { en: "Schema", zh: "模式" },
    help: { en: "Where Corral makes its tables.", zh: "Corral 在此模式中创建表。" },
    isPlace: true,
  },
  user,
  password,
  tls,
  ca,
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;
