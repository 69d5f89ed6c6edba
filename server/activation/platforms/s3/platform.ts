import { definePlatform, type Platform } from "../kit/define";
import { checkWriting, TAKES_FILES } from "../kit/files";
import { openBucket } from "./bucket";
import { fields } from "./settings";

export const s3: Platform = definePlatform({
  type: "s3",
  name: { en: "S3", zh: "S3" },
  summary: {
    en: "Files in a bucket of Amazon S3, or of a store that works like it",
    zh: "将文件写入 Amazon S3 或兼容 S3 的存储桶",
  },
  fields,
  remedy: {
    en: "Check the access key, and that it may put and delete objects in the folder.",
    zh: "请检查访问密钥，并确认其有权在该文件夹中写入和删除对象。",
  },
  ...TAKES_FILES,
  check: (access) => checkWriting(openBucket, access),
  sending: { kind: "files", open: openBucket },
});
