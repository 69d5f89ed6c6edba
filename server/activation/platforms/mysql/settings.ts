import { mysqlSettingsSchema } from "#shared/connections";
import type { Fields, SettingsOf } from "../kit/define";
import { loginFields, portField } from "../kit/login";

const { host, ...others } = loginFields;

export const fields = {
  host,
  port: portField(mysqlSettingsSchema.shape.port),
  ...others,
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;
