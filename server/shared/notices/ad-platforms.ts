import type { NoticeTexts } from "./types";

/** Why an output cannot go to a platform's API. They name no platform, so that any can use them. */
export const adPlatformNotices = {
  "fit.noSuchType": {
    en: "The API of {platform} takes no {type} IDs. It takes {known}.",
    zh: "{platform} 的 API 不接受 {type} 类型的 ID。可用的类型：{known}。",
  },
  "fit.noSuchHash": {
    en: "The API of {platform} does not take {type} IDs with the hash “{hash}”. It takes: {known}.",
    zh: "{platform} 的 API 不接受以“{hash}”方式处理的 {type} ID。可用的方式：{known}。",
  },
  "fit.typesApart": {
    en: "{platform} cannot take {first} and {second} IDs together. Send each in an output of its own.",
    zh: "{platform} 不能同时接收 {first} 和 {second} 类型的 ID。请为每种类型单独设置输出。",
  },
  "fit.otherKind": {
    en: "“{remote}” at {platform} holds IDs of the kind {kind}, and these are {wanted}. Choose another, or make a new one.",
    zh: "{platform} 中的“{remote}”存放的是 {kind} 类 ID，而此输出是 {wanted} 类。请另选一个，或新建一个。",
  },
  "fit.needsSetting": {
    en: "For {type} IDs, {platform} needs the destination’s setting “{setting}”.",
    zh: "要发送 {type} 类型的 ID，{platform} 需要目的地的“{setting}”设置。",
  },
  "fit.longName": {
    en: "{platform} takes a name of up to {most, number} bytes, and “{remote}” has {bytes, number}. A Chinese character counts as three.",
    zh: "{platform} 的名称最长 {most, number} 字节，而“{remote}”有 {bytes, number} 字节。一个汉字按 3 字节计。",
  },
} as const satisfies NoticeTexts;
