import type { NoticeTexts } from "./types";

export const priorityNotices = {
  "priority.notFound": {
    status: 404,
    en: "There is no priority group “{group}”.",
    zh: "不存在优先级组“{group}”。",
  },
  "priority.nameTaken": {
    status: 409,
    en: "There is already a priority group called “{name}”.",
    zh: "已存在名为“{name}”的优先级组。",
  },
  "priority.placeNameTaken": {
    status: 409,
    en: "The place of “{source}” would be called “{name}”, and there is already such an audience. Rename that audience, or the group.",
    zh: "“{source}”的位次将命名为“{name}”，但已存在同名人群。请重命名该人群或本组。",
  },
  "priority.repeated": {
    en: "“{name}” is in the group twice. Give each audience one place.",
    zh: "“{name}”在组中出现了两次，每个人群只能占一个位次。",
  },
  "priority.builtOnPlace": {
    en: "“{name}” is built on a place of this group, so it cannot have a place in it.",
    zh: "“{name}”基于本组的位次，因此不能加入本组。",
  },
  "priority.isPlace": {
    status: 409,
    en: "“{name}” is a place in a priority group, which writes its rule. Change the group, or save a copy.",
    zh: "“{name}”是优先级组中的位次，其规则由该组生成。请修改该组，或另存为副本。",
  },
  "priority.ranTogether": {
    en: "{count, plural, one {# other delivery} other {# other deliveries}} of the same priority group ran with it, so that nobody is in two.",
    zh: "同一优先级组的另外 {count} 个投放已一并运行，以保证同一用户不会出现在两个投放中。",
  },
  "priority.heldUp": {
    status: 409,
    en: "It runs together with “{name}”, of the same priority group, which cannot run: {reason}",
    zh: "它与同一优先级组的“{name}”一并运行，而该投放无法运行：{reason}",
  },
} as const satisfies NoticeTexts;
