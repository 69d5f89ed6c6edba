// The headings of exported files, in English and Chinese.
const WORDS = {
  portrait: ["Portrait", "画像"],
  findings: ["Findings", "显著特征"],
  values: ["Values", "各标签取值"],
  coverage: ["Coverage", "标签覆盖"],
  crossTab: ["Cross-tab", "交叉分析"],
  changes: ["Changes", "变化"],
  about: ["About", "说明"],
  section: ["Section", "部分"],
  audience: ["Audience", "人群"],
  sentence: ["Trait", "特征"],
  tag: ["Tag", "标签"],
  tagName: ["Tag name", "标签名称"],
  value: ["Value", "取值"],
  label: ["Label", "显示名"],
  count: ["Count", "人数"],
  share: ["Share", "占比"],
  baselineCount: ["Baseline count", "基准人数"],
  baselineShare: ["Baseline share", "基准占比"],
  tgi: ["TGI", "TGI"],
  low: ["95% low", "95% 下限"],
  high: ["95% high", "95% 上限"],
  p: ["p", "p 值"],
  q: ["q", "q 值"],
  note: ["Note", "备注"],
  defining: ["Defining tag", "定义标签"],
  small: ["Below the minimum count", "低于最小人数"],
  noShare: ["Nobody to take a share of", "没有可计算占比的成员"],
  zeroBaseline: ["Nobody in the baseline has it", "基准中无人具有"],
  earlierTgi: ["Earlier TGI", "上次 TGI"],
  change: ["Change", "变化"],
  rose: ["Rose", "上升"],
  fell: ["Fell", "下降"],
  unclear: ["No clear change", "无明显变化"],
  unmatched: ["In one run only", "仅一次运行有数据"],
  report: ["Report", "报告"],
  baseline: ["Baseline", "基准"],
  everyone: ["Everyone", "全部用户"],
  within: ["Narrowed to", "缩小至"],
  base: ["Shares are of", "占比基数"],
  members: ["All members", "全部成员"],
  holders: ["Those who have the tag", "有该标签的成员"],
  revision: ["Data version", "数据版本"],
  publishedAt: ["Data loaded", "数据加载时间"],
  countedAt: ["Counted", "统计时间"],
} as const;

export type Word = keyof typeof WORDS;
export type Locale = "en" | "zh";

export function word(name: Word, locale: Locale): string {
  return WORDS[name][locale === "zh" ? 1 : 0];
}
