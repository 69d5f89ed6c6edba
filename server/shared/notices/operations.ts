import type { NoticeTexts } from "./types";

export const operationNotices = {
  "backup.metadata": { en: "Copying the metadata", zh: "正在复制元数据" },
  "backup.tables": { en: "Copying users and tags", zh: "正在复制用户和标签" },
  "backup.files": { en: "Copying uploads and packages", zh: "正在复制上传文件和人群包" },
  "backup.overtaken": {
    status: 409,
    en: "Data was erased or removed each time the backup began, so none was made. Try again.",
    zh: "每次开始备份时都有数据被删除或清理，因此未生成备份。请重试。",
  },
  "backup.foreignTable": {
    en: "Corral''s ClickHouse database has the table “{table}”, which a backup cannot hold. Move it to another database.",
    zh: "Corral 的 ClickHouse 数据库中有无法备份的表“{table}”，请将它移到其他数据库。",
  },
  "backup.notFound": {
    status: 404,
    en: "The server no longer has this backup, or never had it.",
    zh: "服务器上没有这个备份，或它已被删除。",
  },
  "restore.checking": { en: "Checking the backup", zh: "正在校验备份" },
  "restore.loading": { en: "Restoring", zh: "正在恢复" },
  "restore.damaged": {
    en: "The file is damaged, cut short or not a backup of Corral. Nothing was restored.",
    zh: "该文件已损坏、不完整或不是 Corral 的备份，未恢复任何数据。",
  },
  "restore.newer": {
    en: "The backup was made by a newer Corral. Restore it with that release or a later one.",
    zh: "该备份由更新版本的 Corral 生成，请用该版本或更高版本恢复。",
  },
  "restore.notEmpty": {
    en: "{place} is not empty, and a restore never overwrites anything. Restore into an empty one.",
    zh: "{place} 不为空，而恢复不会覆盖任何数据。请恢复到空的位置。",
  },
  "restore.otherShards": {
    en: "The backup needs {expected, plural, one {a single ClickHouse server} other {a cluster of # shards}}, and there {found, plural, one {is one server} other {are # shards}} here. Check CLICKHOUSE_URL and CLICKHOUSE_CLUSTER.",
    zh: "该备份需要 {expected} 个 ClickHouse 分片，而这里有 {found} 个。请检查 CLICKHOUSE_URL 和 CLICKHOUSE_CLUSTER。",
  },
  "restore.incomplete": {
    en: "{name} came back with {found, number} rows or bytes where the backup has {expected, number}. Nothing was restored.",
    zh: "{name} 恢复后有 {found, number} 行（或字节），而备份中是 {expected, number}。未恢复任何数据。",
  },
  "restore.otherSecret": {
    en: "CORRAL_SECRET is not the backup''s secret. Set it to the one in the data directory''s file “secret”, or sessions end and stored links and webhook secrets cannot be read.",
    zh: "CORRAL_SECRET 与备份中的密钥不同。请将它设为数据目录中“secret”文件的内容，否则会话将失效，已保存的链接和 Webhook 密钥也无法读取。",
  },
  "restore.unfinished": {
    status: 503,
    en: "A restore into {directory} is running or was interrupted. If it was interrupted, empty the directory and restore again.",
    zh: "向 {directory} 的恢复正在进行或已中断。如已中断，请清空该目录后重新恢复。",
  },
  "restore.overtaken": {
    status: 409,
    en: "The original has entered {count, plural, one {an erasure or opt-out} other {# erasures or opt-outs}} in {place} since this workspace was restored, so those people would be sent again. Stop the original and restore once more. Or repeat the changes here, and move that file away.",
    zh: "在此工作区恢复之后，原工作区又在 {place} 中记录了 {count, number} 项删除或退订，这些用户会被再次输出。请停止原工作区后重新恢复；或在此处重做这些更改，再移走该文件。",
  },
  "restore.streamsPaused": {
    en: "Synced tables and topics are paused. Resume them under Data once the original workspace no longer runs.",
    zh: "同步的表和主题已暂停。请在原工作区停止运行后，到“数据”中恢复它们。",
  },
} as const satisfies NoticeTexts;
