import { z } from "zod";
import { portSchema } from "#shared/connections";
import { printable } from "#shared/text";
import type { Fields, SettingsOf } from "../kit/define";
import { fileFields, folderSchema } from "../kit/files";
import { loginFields, portField } from "../kit/login";
import { readHostKeys } from "./host-keys";

export const fields = {
  host: loginFields.host,
  port: portField(portSchema(22)),
  hostKey: {
    schema: z
      .string()
      .trim()
      .max(20_000)
      .refine(
        (text) => readHostKeys(text).length > 0,
        "Must be a SHA256: fingerprint or a public key, one on each line",
      ),
    label: { en: "Host key", zh: "主机密钥" },
    help: {
      en: "The server’s SHA256: fingerprint or public key, from its owner. Lines of ssh-keyscan or known_hosts will do too. Corral signs in to no server that shows another.",
      zh: "向服务器所有者索取的 SHA256: 指纹或公钥，也可粘贴 ssh-keyscan 或 known_hosts 中的行。服务器出示其他密钥时，Corral 不会登录。",
    },
    isLong: true,
  },
  // A relative folder is in the user's home, so another user means another place.
  user: { ...loginFields.user, isPlace: true },
  password: {
    ...loginFields.password,
    help: { en: "Give this, a private key, or both.", zh: "密码和私钥至少填写一项。" },
  },
  privateKey: {
    schema: z.string().trim().min(1).max(20_000).optional(),
    label: { en: "Private key", zh: "私钥" },
    help: { en: "The whole file, as ssh-keygen wrote it.", zh: "ssh-keygen 生成的完整文件内容。" },
    isSecret: true,
    isLong: true,
  },
  passphrase: {
    schema: printable(2000).optional(),
    label: { en: "The private key’s passphrase", zh: "私钥口令" },
    isSecret: true,
  },
  folder: {
    schema: folderSchema,
    label: { en: "Folder", zh: "文件夹" },
    help: {
      en: "Without a / at the start, it is in the user’s home. Corral writes nothing outside it.",
      zh: "不以 / 开头时，位于该用户的主目录下。Corral 不会在此文件夹之外写入任何内容。",
    },
    isPlace: true,
  },
  ...fileFields,
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;
