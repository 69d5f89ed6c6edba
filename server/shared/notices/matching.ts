import type { NoticeTexts } from "./types";

export const matchNotices = {
  "match.finding": { en: "Matching identifiers", zh: "正在匹配标识" },
  "match.needsColumn": {
    en: "Name the column of identifiers to match by. Row numbers cannot be matched.",
    zh: "请指定用于匹配的标识列。行号无法用于匹配。",
  },
  "match.columnIsIdentifier": {
    en: "“{column}” finds the users, so it cannot also be loaded as their identifier. Users that are created get it anyway.",
    zh: "“{column}”用于查找用户，不能同时作为标识加载。新建的用户会自动获得该标识。",
  },
  "match.createAndReplace": {
    en: "A load can create users for unmatched rows or clear everyone else's values, but not both. Create the users first, and then replace.",
    zh: "一次加载可以为未匹配的行新建用户，也可以清除其他用户的取值，但不能同时进行。请先新建用户，再替换。",
  },
  "match.createAndDimensions": {
    en: "A file with dimensions cannot create users for its unmatched rows. Create them first, from a file of their identifiers.",
    zh: "带维度的文件无法为未匹配的行新建用户。请先用只含标识的文件新建这些用户。",
  },
  "match.nothingToReplaceWith": {
    en: "No row matched one user ({unmatched, number} unmatched, {ambiguous, number} ambiguous), so replacing would clear everyone's values. Nothing was replaced. Check the column and its type.",
    zh: "没有任何一行匹配到唯一的用户（{unmatched, number} 行未匹配，{ambiguous, number} 行有歧义），替换会清除所有人的取值，因此未做替换。请检查该列及其类型。",
  },
  "match.replacesObjections": {
    en: "{rows, plural, one {# row matches} other {# rows match}} nobody. Replacing would clear “{tag}” for a user whose identifier has changed, and so take back their opt-out. Load it without replacing, or take those rows out.",
    zh: "有 {rows, number} 行未匹配到用户。替换会清除标识已变更用户的“{tag}”，从而撤销其退订。请改为不替换加载，或删除这些行。",
  },
  "match.noIdentifiers": {
    en: "No user has an identifier of the type {type}, so no row could match.",
    zh: "没有用户拥有 {type} 类型的标识，因此没有行能够匹配。",
  },
  "match.unmatched": {
    en: "{rows, plural, one {# row matched nobody and was} other {# rows matched nobody and were}} left out.",
    zh: "{rows, number} 行未匹配到用户，已略过。",
  },
  "match.ambiguous": {
    en: "{rows, plural, one {# row matched several users, or one by a placeholder or a blocked value, and was} other {# rows matched several users, or one by a placeholder or a blocked value, and were}} left out.",
    zh: "{rows, number} 行匹配到多个用户，或凭占位值、已屏蔽的值匹配，已略过。",
  },
  "match.consentLeftOut": {
    en: "What the unmatched rows say about consent was not stored. Put any opt-outs among them on the suppression list, which also holds for users who come later.",
    zh: "未匹配的行中有关同意的内容未被保存。请将其中的退订加入屏蔽名单，该名单对以后加入的用户同样有效。",
  },
  "match.eventsWithdraw": {
    en: "{events, plural, one {# event was} other {# events were}} added from ambiguous rows that withdraw consent, for everyone who has their identifier.",
    zh: "有歧义的行中含有撤回同意的事件，已为拥有相应标识的所有用户添加，共 {events, number} 个事件。",
  },
  "match.conflicting": {
    en: "{users, plural, one {# user has} other {# users have}} rows that disagree, such as “{user}” about “{tag}”. They keep what they had, unless a row withdraws consent.",
    zh: "{users, number} 个用户的多行数据互相矛盾，例如“{user}”的“{tag}”。这些用户保持原有取值，但撤回同意的行仍会生效。",
  },
  "match.noUnmatchedRows": {
    status: 404,
    en: "That import left out no unmatched rows, or they are more than 7 days old.",
    zh: "该次导入没有未匹配的行，或已超过 7 天的保留期。",
  },
} as const satisfies NoticeTexts;
