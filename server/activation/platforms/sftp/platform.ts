import { definePlatform, type Platform } from "../kit/define";
import { checkWriting, TAKES_FILES } from "../kit/files";
import { openFolder } from "./folder";
import { fields } from "./settings";

export const sftp: Platform = definePlatform({
  type: "sftp",
  name: { en: "SFTP", zh: "SFTP" },
  summary: { en: "Files in a folder of an SFTP server", zh: "将文件写入 SFTP 服务器的文件夹" },
  fields,
  remedy: {
    en: "Check the user and the password or private key, and that the user may write, rename and remove files in the folder.",
    zh: "请检查用户名和密码或私钥，并确认该用户有权在该文件夹中写入、重命名和删除文件。",
  },
  ...TAKES_FILES,
  check: (access) => checkWriting(openFolder, access),
  sending: { kind: "files", open: openFolder },
});
