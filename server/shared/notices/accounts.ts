import type { NoticeTexts } from "./types";

export const accountNotices = {
  "account.notFound": {
    status: 404,
    en: "There is no such account.",
    zh: "该账号不存在。",
  },
  "account.exists": {
    status: 409,
    en: "{email} already has an account.",
    zh: "{email} 已有账号。",
  },
  "account.inactive": {
    status: 409,
    en: "{name} is deactivated. Reactivate the account first.",
    zh: "{name} 已停用，请先重新启用该账号。",
  },
  "account.lastAdmin": {
    status: 409,
    en: "{name} is the last admin. Make another account an admin first.",
    zh: "{name} 是最后一位管理员。请先将其他账号设为管理员。",
  },
  "account.badLink": {
    status: 403,
    en: "This link was already used, has expired or was withdrawn. Ask an admin for a new one.",
    zh: "此链接已被使用、已过期或已被撤销。请向管理员索取新链接。",
  },
  "account.noPassword": {
    en: "This account has no password to change.",
    zh: "此账号没有可修改的密码。",
  },
  "account.wrongPassword": {
    en: "The current password is wrong.",
    zh: "当前密码不正确。",
  },
  "invitation.notFound": {
    status: 404,
    en: "There is no such invitation. It may have been used.",
    zh: "该邀请不存在，可能已被使用。",
  },
  "audit.notFound": {
    status: 404,
    en: "There is no audit entry {id}.",
    zh: "审计记录 {id} 不存在。",
  },
  "auth.throttled": {
    status: 429,
    en: "Too many attempts. Wait half a minute and try again.",
    zh: "尝试次数过多，请等待半分钟后重试。",
  },
  "oidc.missingSetting": {
    en: "Signing in through OIDC also needs {name}.",
    zh: "通过 OIDC 登录还需要设置 {name}。",
  },
  "oidc.badSetting": {
    en: "{name} cannot be “{given}”. It takes values such as: {expected}",
    zh: "{name} 不能是“{given}”。可用的值如：{expected}",
  },
} as const satisfies NoticeTexts;
