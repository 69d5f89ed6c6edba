import type { NoticeTexts } from "./types";

export const reportNotices = {
  "tgi.emptyAudience": {
    en: "“{audience}” has no members, so it has no shares and no TGI.",
    zh: "“{audience}”没有成员，因此没有占比和 TGI。",
  },
  "tgi.emptyBaseline": {
    en: "The baseline has no members, so there is nothing to compare with.",
    zh: "基准人群没有成员，无法比较。",
  },
  "tgi.tooManyRows": {
    en: "These tags have more than {limit, number} values. Ask for fewer tags, or for their most common values (top).",
    zh: "这些标签的取值超过 {limit, number} 个。请减少标签，或只查看最常见的取值（top）。",
  },
  "tgi.noHolders": {
    en: "Nobody in “{audience}” has a value for {tag}, so there are no shares among those who have it.",
    zh: "“{audience}”中无人具有“{tag}”的值，因此无法按有该标签的成员计算占比。",
  },
  "tgi.zeroBaseline": {
    en: "A value that nobody in the baseline has gets no TGI, since there is nothing to divide by.",
    zh: "基准中无人具有的值没有 TGI，因为除数为零。",
  },
  "tgi.sameAsBaseline": {
    en: "“{audience}” has exactly the baseline’s members, so nothing can set it apart.",
    zh: "“{audience}”与基准的成员完全相同，因此不存在差异。",
  },
  "tgi.sameTagTwice": {
    en: "A cross-tab needs two different tags.",
    zh: "交叉分析需要两个不同的标签。",
  },
  "tgi.workbookTooLarge": {
    en: "A workbook holds at most {limit, number} rows, and this one would have {rows, number}. Export it as CSV.",
    zh: "工作簿最多容纳 {limit, number} 行，本次需要 {rows, number} 行。请导出为 CSV。",
  },
  "tgi.coverage": {
    en: "{tag} is known for {share} of members, against {baselineShare} of the baseline.",
    zh: "{share} 的成员有“{tag}”的值，基准中为 {baselineShare}。",
  },
  "tgi.traitOver": {
    en: "{share} of {base, select, holders {those with this tag} other {members}} have {tag} “{value}”, {times, number} times the baseline’s {baselineShare}.",
    zh: "{base, select, holders {有此标签的成员中，} other {成员中，}}{share} 的“{tag}”为“{value}”，是基准（{baselineShare}）的 {times, number} 倍。",
  },
  "tgi.traitOnly": {
    en: "{share} of {base, select, holders {those with this tag} other {members}} have {tag} “{value}”, which nobody in the baseline has.",
    zh: "{base, select, holders {有此标签的成员中，} other {成员中，}}{share} 的“{tag}”为“{value}”，而基准中无人如此。",
  },
  "tgi.traitUnder": {
    en: "{share} of {base, select, holders {those with this tag} other {members}} have {tag} “{value}”, against {baselineShare} in the baseline.",
    zh: "{base, select, holders {有此标签的成员中，} other {成员中，}}{share} 的“{tag}”为“{value}”，低于基准的 {baselineShare}。",
  },
  "tgi.traitAbsent": {
    en: "No member has {tag} “{value}”, against {baselineShare} in the baseline.",
    zh: "没有成员的“{tag}”为“{value}”，而基准中占 {baselineShare}。",
  },
  "report.notFound": { status: 404, en: "There is no such report.", zh: "该报告不存在。" },
  "report.rareValues": {
    en: "Values of {tags}{more, plural, =0 {} one { and # more tag} other { and # more tags}} are missing here: a saved report keeps none that fewer than {fewest, number} users have, since it could name a person. A report on the current data shows them.",
    zh: "此处缺少{tags}{more, plural, =0 {} other {及另外 # 个标签}}的部分取值：少于 {fewest, number} 个用户具有的取值可能指向具体个人，因此不会保存在报告中。基于当前数据的报告会显示这些取值。",
  },
  "report.rareUntested": {
    en: "A saved report tests no value that fewer than {fewest, number} users have, so it may have fewer findings than one on the current data.",
    zh: "已保存的报告不检验少于 {fewest, number} 个用户具有的取值，因此显著特征可能少于基于当前数据的报告。",
  },
  "report.notReady": {
    status: 409,
    en: "The report has no figures, because its job has not succeeded.",
    zh: "该报告的任务尚未成功完成，因此没有数据。",
  },
  "report.noSuchTag": {
    status: 404,
    en: "This report holds no tag “{tag}”.",
    zh: "该报告中没有标签“{tag}”。",
  },
  "report.noCrossTab": {
    status: 404,
    en: "This report was saved without a cross-tab.",
    zh: "该报告保存时未包含交叉分析。",
  },
  "report.nothingInCommon": {
    en: "The two reports have no audience in common.",
    zh: "两份报告没有共同的人群。",
  },
  "report.otherBaseline": {
    en: "The two runs have different baselines or narrowing, so a change may come from that alone.",
    zh: "两次运行的基准或缩小条件不同，变化可能仅由此造成。",
  },
  "report.baselineResized": {
    en: "The baseline went from {earlier, number} users to {later, number}, which can move every TGI.",
    zh: "基准人数从 {earlier, number} 变为 {later, number}，所有 TGI 都可能因此变化。",
  },
  "report.notEarlier": {
    en: "The report to compare with was run after this one. Swap the two.",
    zh: "用于比较的报告晚于本报告，请将两者对调。",
  },
  "report.otherRule": {
    en: "“{audience}”, or something that it is built on, was edited between the runs.",
    zh: "“{audience}”或它所依赖的内容在两次运行之间被修改过。",
  },
  "report.counting": { en: "Counting the audiences", zh: "正在统计人群" },
  "report.ranking": { en: "Testing every value of every tag", zh: "正在检验所有标签的全部取值" },
  "report.profiling": { en: "Profiling each tag", zh: "正在统计各标签的分布" },
  "report.crossing": { en: "Counting the cross-tab", zh: "正在统计交叉分析" },
} as const satisfies NoticeTexts;
