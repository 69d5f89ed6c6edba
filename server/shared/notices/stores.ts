import type { NoticeTexts } from "./types";

/** Of the destinations that keep files or tables. */
export const storeNotices = {
  "sync.patternLikePart": {
    en: "“{pattern}” ends as the parts of a large file do, with -part and a number. Choose another ending.",
    zh: "“{pattern}”以 -part 加数字结尾，与大文件的分卷名称相同。请换一个结尾。",
  },
  "sftp.otherHostKey": {
    en: "{host} showed a host key that is not the pinned one, so Corral did not sign in. It showed: {shown}. Change the destination’s host key only if the server’s owner confirms that.",
    zh: "{host} 出示的主机密钥与固定的密钥不符，因此 Corral 没有登录。其出示的是：{shown}。请仅在服务器所有者确认后，再修改该目的地的主机密钥。",
  },
  "memberTable.badName": {
    en: "“{table}” will not do as a table’s name. Use lower-case letters, Chinese characters, digits and _, and do not start with a digit.",
    zh: "“{table}”不能用作表名。请使用小写字母、汉字、数字和 _，且不要以数字开头。",
  },
  "memberTable.longColumn": {
    en: "“{column}” is too long for a column of {platform}, which takes {most, number} {unit, select, bytes {bytes. A Chinese character counts as three} other {characters}}.",
    zh: "“{column}”过长，{platform} 的列名最长 {most, number} {unit, select, bytes {字节。一个汉字按 3 字节计} other {个字符}}。",
  },
  "memberTable.badColumn": {
    en: "{platform} cannot have a column called “{column}”. Leave that tag out.",
    zh: "{platform} 中不能有名为“{column}”的列。请不要选择该标签。",
  },
  "memberTable.sameColumn": {
    en: "“{first}” and “{second}” would be the same column. Leave out the tag “{second}”.",
    zh: "“{first}”和“{second}”会成为同一列。请不要选择标签“{second}”。",
  },
  "memberTable.foreign": {
    en: "The name “{table}” is taken by a table that Corral did not make, and Corral leaves those alone. Delete this sync, and send to another name.",
    zh: "名称“{table}”已被一张并非由 Corral 创建的表占用，Corral 不会改动这样的表。请删除此同步，并改用其他名称发送。",
  },
  "memberTable.gone": {
    en: "The table “{table}” has gone. “Send everything again” makes it anew.",
    zh: "表“{table}”已不存在。使用“重新发送全部”可重新创建。",
  },
  "memberTable.otherColumns": {
    en: "In the table “{table}”, the column “{column}” is missing or has another type than its values. “Send everything again” makes it anew.",
    zh: "表“{table}”中的列“{column}”缺失，或类型与其值不符。使用“重新发送全部”可重新创建该列。",
  },
} as const satisfies NoticeTexts;
