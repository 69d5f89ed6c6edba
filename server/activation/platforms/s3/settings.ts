import { s3SettingsSchema } from "#shared/connections";
import { printable } from "#shared/text";
import type { Fields, SettingsOf } from "../kit/define";
import { fileFields, folderSchema } from "../kit/files";
import { loginFields } from "../kit/login";

const { endpoint, region, bucket, user, addressing } = s3SettingsSchema.shape;

export const fields = {
  endpoint: {
    schema: endpoint,
    label: { en: "Endpoint", zh: "Endpoint" },
    help: { en: "Leave it empty for Amazon’s.", zh: "使用 Amazon S3 时请留空。" },
    isPlace: true,
  },
  region: { schema: region, label: { en: "Region", zh: "区域" } },
  bucket: { schema: bucket, label: { en: "Bucket", zh: "存储桶" }, isPlace: true },
  prefix: {
    schema: folderSchema,
    label: { en: "Folder", zh: "文件夹" },
    help: {
      en: "Such as audiences/. Corral writes nothing outside it.",
      zh: "例如 audiences/。Corral 不会在此文件夹之外写入任何内容。",
    },
    isPlace: true,
  },
  user: { schema: user, label: { en: "Access key ID", zh: "访问密钥 ID" } },
  password: {
    schema: printable(2000).trim().min(1),
    label: { en: "Secret access key", zh: "私有访问密钥" },
    isSecret: true,
  },
  addressing: {
    schema: addressing,
    label: { en: "The bucket’s name goes", zh: "存储桶名称的位置" },
    help: { en: "Unset, it follows from the endpoint.", zh: "不设置则根据 Endpoint 判断。" },
    choices: {
      path: { en: "In the path", zh: "路径中" },
      host: { en: "In the host name", zh: "主机名中" },
    },
    isAdvanced: true,
  },
  ca: loginFields.ca,
  ...fileFields,
} as const satisfies Fields;

export type Settings = SettingsOf<typeof fields>;
