import type { NoticeTexts } from "./types";

export const packageNotices = {
  "preset.unknown": {
    status: 404,
    en: "There is no preset “{preset}”. The presets are {known}.",
    zh: "不存在预设“{preset}”。可用的预设：{known}。",
  },
  "preset.noSuchType": {
    en: "{preset} takes no {type} IDs. It takes {known}.",
    zh: "{preset} 不接受 {type} 类型的 ID。可用的类型：{known}。",
  },
  "preset.noSuchHash": {
    en: "{preset} does not take {type} IDs with the hash “{hash}”. It takes: {known}.",
    zh: "{preset} 不接受以“{hash}”方式处理的 {type} ID。可用的方式：{known}。",
  },
  "preset.noSuchOption": {
    en: "{preset} has no option “{option}”.",
    zh: "{preset} 没有“{option}”选项。",
  },
  "preset.noColumns": {
    en: "{preset} files hold IDs only. For tag columns, use the preset csv or parquet.",
    zh: "{preset} 文件只包含 ID。如需标签列，请使用 csv 或 parquet 预设。",
  },
  "preset.oneIdOnly": {
    en: "{preset} files hold one type of ID. Make a file for each type, or use the preset csv, parquet, google, meta or tiktok.",
    zh: "{preset} 文件只能包含一种 ID。请为每种类型分别生成文件，或改用 csv、parquet、google、meta 或 tiktok 预设。",
  },
  "preset.notOnOneRow": {
    en: "{preset} takes “{type}” only in a file of its own. These types can share a row: {known}.",
    zh: "{preset} 要求“{type}”单独成一个文件。可以放在同一行的类型：{known}。",
  },
  "package.typeTwice": {
    en: "The ID type “{type}” is given twice. A row has each type once.",
    zh: "ID 类型“{type}”重复了。每种类型在一行中只能出现一次。",
  },
  "package.notFound": { status: 404, en: "There is no such package.", zh: "该人群包不存在。" },
  "package.notReady": {
    status: 409,
    en: "The package has not been built yet.",
    zh: "人群包尚未生成。",
  },
  "package.stale": {
    status: 409,
    en: "Users were erased after this package was built. Rebuild it first.",
    zh: "该人群包生成后有用户被删除，请先重新生成。",
  },
  "package.expired": {
    status: 410,
    en: "Retention has removed this package’s files. Make a new package.",
    zh: "该人群包的文件已按保留期限清理，请新建人群包。",
  },
  "package.isLatest": {
    status: 409,
    en: "This is the latest package of a delivery, and its links serve it. Remove the output instead.",
    zh: "这是某个投放的最新人群包，其链接正在使用它。请改为移除该输出。",
  },
  "package.whichSource": {
    en: "Give either an audience or a snapshot.",
    zh: "请提供人群或快照，二者择一。",
  },
  "package.whichPart": {
    en: "The package has {parts, plural, one {one file} other {# files}}. Ask for one by its number, from 1.",
    zh: "该人群包有 {parts, number} 个文件，请按编号（从 1 开始）选择。",
  },
  "package.snapshotIsFixed": {
    en: "A snapshot’s members are fixed, so it takes no limit and no exclusion.",
    zh: "快照的成员是固定的，不能再限量或排除。",
  },
  "package.snapshotOfDelivery": {
    en: "This snapshot is a delivery’s, and may hold a holdout. Add an output to the delivery instead.",
    zh: "该快照属于某个投放，可能包含对照组。请改为给该投放添加输出。",
  },
  "package.noIdentifiers": {
    en: "No {type} identifiers have been imported, so the package would be empty.",
    zh: "尚未导入任何 {type} 标识，人群包将为空。",
  },
  "package.hashedType": {
    en: "“{type}” is only for importing digests. Name the type without the colon and what follows it.",
    zh: "“{type}”仅用于导入哈希值。请去掉冒号及其后的部分。",
  },
  "package.cannotConvert": {
    en: "The {type} identifiers were imported only as {have}. A hash cannot be undone, so they cannot be written {want, select, none {raw} md5 {as MD5} sha256 {as SHA-256} other {as the SHA-256 of their MD5}}. Choose the hash that they have, or import them raw.",
    zh: "{type} 标识仅以 {have} 形式导入。哈希不可逆，因此无法输出为{want, select, none {明文} md5 { MD5} sha256 { SHA-256} other { MD5 的 SHA-256}}。请选择已有的哈希方式，或导入明文。",
  },
  "package.freezing": { en: "Freezing the members", zh: "正在冻结成员" },
  "package.suppressing": {
    en: "Applying the suppression list and consent",
    zh: "正在应用屏蔽名单与授权规则",
  },
  "package.writing": { en: "Writing the file", zh: "正在写入文件" },
  "package.belowMinimum": {
    en: "The package has {lines, plural, one {one ID} other {# IDs}}, fewer than the minimum of {minimum, number} for {preset}.",
    zh: "人群包只有 {lines, number} 个 ID，低于 {preset} 的下限 {minimum, number}。",
  },
  "package.belowLimit": {
    en: "There {members, plural, one {is only one member} other {are only # members}}, fewer than the {limit, number} asked for.",
    zh: "只有 {members, number} 名成员，少于所要求的 {limit, number} 名。",
  },
  "package.ofHoldout": {
    en: "This audience is a holdout. Advertising to it spoils the measurement of lift.",
    zh: "该人群是对照组。向其投放会使增量评估失效。",
  },
  "package.ofArm": {
    en: "This audience is everyone who was ever assigned to the arm, including those who have since left the delivery’s audience. For current members only, add an output to the delivery.",
    zh: "该人群包含曾被分入此分组的所有用户，包括已离开投放人群的用户。如只需当前成员，请给该投放添加输出。",
  },
  "package.hasHeldOut": {
    en: "{count, plural, one {One member is} other {# members are}} in a delivery’s holdout. Advertising to them spoils the measurement of lift.",
    zh: "有 {count, number} 名成员属于某个投放的对照组。向其投放会使增量评估失效。",
  },
  "package.leftOutHeldOut": {
    en: "{count, plural, one {One member was} other {# members were}} left out for being in the holdout of a delivery that this audience comes from. To send a holdout on purpose, name it in the rule.",
    zh: "有 {count, number} 名成员属于该人群所源自投放的对照组，已被剔除。如确需向对照组投放，请在规则中直接引用它。",
  },
  "package.unreadable": {
    status: 500,
    en: "Someone has opted out, and the package’s files could not be read to take them out: {found, number} IDs were found, not {expected, number}. Rebuild the package.",
    zh: "有用户退订，但无法读取人群包文件以将其剔除：读到 {found, number} 个 ID，应为 {expected, number} 个。请重新生成人群包。",
  },
  "package.columnGone": {
    en: "The tag “{tag}” has been deleted, so its column is empty.",
    zh: "标签“{tag}”已被删除，因此该列为空。",
  },
  "package.rowsBelowMinimum": {
    en: "The package has {lines, plural, one {one row} other {# rows}}, fewer than the minimum of {minimum, number} for {preset}.",
    zh: "人群包只有 {lines, number} 行，低于 {preset} 的下限 {minimum, number}。",
  },
  "package.malformed": {
    en: "{count, plural, one {One {type} ID was} other {# {type} IDs were}} left out for not having the form that {preset} takes.",
    zh: "有 {count, number} 个 {type} ID 不符合 {preset} 要求的格式，已被剔除。",
  },
  "package.digestsAsGiven": {
    en: "The IDs of {count, plural, one {one member} other {# members}} were imported as {hash} and are written as they came. They match only if they were normalised for {preset} before hashing.",
    zh: "有 {count, number} 名成员的 ID 以 {hash} 形式导入，将原样输出。只有在哈希前已按 {preset} 的规则规范化，才能匹配。",
  },
  "package.digestsLeftOut": {
    en: "{count, plural, one {One member has} other {# members have}} this ID only as {hash}, which cannot be turned into the form asked for.",
    zh: "有 {count, number} 名成员的该类 ID 仅有 {hash} 形式，无法转换为所需形式。",
  },
  "package.digestsOfTypeAsGiven": {
    en: "The {type} IDs of {count, plural, one {one member} other {# members}} were imported as {hash} and are written as they came. They match only if they were normalised for {preset} before hashing.",
    zh: "有 {count, number} 名成员的 {type} ID 以 {hash} 形式导入，将原样输出。只有在哈希前已按 {preset} 的规则规范化，才能匹配。",
  },
  "package.digestsOfTypeLeftOut": {
    en: "{count, plural, one {One member has} other {# members have}} their {type} ID only as {hash}, which cannot be turned into the form asked for.",
    zh: "有 {count, number} 名成员的 {type} ID 仅有 {hash} 形式，无法转换为所需形式。",
  },
  "link.notFound": { status: 404, en: "There is no such link.", zh: "该链接不存在。" },
  "link.expired": { status: 410, en: "This link has expired.", zh: "该链接已过期。" },
  "link.revoked": { status: 410, en: "This link was revoked.", zh: "该链接已被撤销。" },
  "link.wrongPassword": {
    status: 401,
    en: "This link needs its user name and password, by Basic auth.",
    zh: "该链接需要通过 Basic 认证提供用户名和密码。",
  },
  "link.notBuilt": {
    status: 503,
    en: "The first package has not been built yet. Try again shortly.",
    zh: "首个人群包尚未生成，请稍后重试。",
  },
  "link.rebuilding": {
    status: 503,
    en: "The files are being rebuilt. Try again shortly.",
    zh: "文件正在重新生成，请稍后重试。",
  },
  "link.editionGone": {
    status: 410,
    en: "These files have been replaced. Fetch the list of files again.",
    zh: "这些文件已被替换，请重新获取文件清单。",
  },
  "link.changedMidway": {
    status: 409,
    en: "The file has changed since this download began. Download it again from the start.",
    zh: "该文件在本次下载开始后已更新，请从头重新下载。",
  },
  "link.badSince": {
    status: 400,
    en: "“since” takes the edition that you hold, as changes.json or manifest.json gave it, or 0 for nothing.",
    zh: "“since”应为你持有的版本号（即 changes.json 或 manifest.json 中的 edition），没有则为 0。",
  },
  "link.sinceGone": {
    status: 410,
    en: "Edition {edition} is not kept for this link, so the changes since it are unknown. Replace what you hold with the whole package, or empty it and ask with since=0.",
    zh: "该链接未保留版本 {edition}，无法计算此后的增删。请用完整的人群包替换现有数据，或清空后以 since=0 请求。",
  },
  "link.inParts": {
    status: 409,
    en: "This file is too large for the platform and comes in parts. {list} lists them.",
    zh: "该文件超过平台的大小限制，已被拆分。各分卷见 {list}。",
  },
  "link.noSuchFile": {
    status: 404,
    en: "The link has no file of this name. {list} lists its files.",
    zh: "该链接下没有此文件。文件清单见 {list}。",
  },
  "link.noChanges": {
    status: 404,
    en: "A link to a fixed package has no add and remove files. A link to a delivery’s latest has.",
    zh: "固定人群包的链接没有增量文件；投放的“始终最新”链接才有。",
  },
} as const satisfies NoticeTexts;
