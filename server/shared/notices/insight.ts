import type { NoticeTexts } from "./types";

export const insightNotices = {
  "overlap.twice": { en: "“{audience}” is given twice.", zh: "“{audience}”出现了两次。" },
  "overlap.noRegion": {
    en: "Name at least one audience that the region is inside or outside.",
    zh: "请至少指定一个该区域属于或不属于的人群。",
  },

  "lookalike.notFound": { status: 404, en: "There is no such model.", zh: "该模型不存在。" },
  "lookalike.tooFew": {
    en: "A model needs at least {fewest, number} {group, select, seed {users in the seed} negatives {negatives outside the seed} other {candidates outside the seed and the negatives}}, and there are {size, number}.",
    zh: "训练模型至少需要 {fewest, number} 个{group, select, seed {种子用户} negatives {不在种子中的负样本} other {种子和负样本之外的候选用户}}，目前只有 {size, number} 个。",
  },
  "lookalike.tooFewKnown": {
    en: "A model needs at least {fewest, number} {group, select, seed {users in the seed} negatives {negatives outside the seed} other {candidates outside the seed and the negatives}} who have a tag that it can learn from, and there are {size, number}. Import more about these users.",
    zh: "训练模型至少需要 {fewest, number} 个具有可学习标签的{group, select, seed {种子用户} negatives {不在种子中的负样本} other {种子和负样本之外的候选用户}}，目前只有 {size, number} 个。请导入更多关于这些用户的数据。",
  },
  "lookalike.noneHeldOut": {
    en: "These audiences are too small to leave users over for testing the model. Use larger ones.",
    zh: "这些人群太小，无法留出用于检验模型的用户。请换用更大的人群。",
  },
  "lookalike.noTags": {
    en: "No tag is left to learn from. Excluded, restricted, derived and inactive tags are not used, nor those that define the audiences, nor values that fewer than five users share.",
    zh: "没有可用于学习的标签。已排除、受限、派生和未启用的标签，用于定义这些人群的标签，以及少于五个用户共有的取值都不会被使用。",
  },
  "lookalike.outdated": {
    status: 409,
    en: "The model weighs the tag “{tag}”, which has since been deleted, retyped or restricted. Train a new one.",
    zh: "模型使用了标签“{tag}”，但该标签此后已被删除、更改类型或设为受限。请重新训练。",
  },
  "lookalike.exists": {
    status: 409,
    en: "“{name}” is an earlier lookalike with {count, plural, one {# member} other {# members}}{deliveries, plural, =0 {} one {, which feeds # delivery} other {, which feeds # deliveries}}. Choose another name, or ask to replace it.",
    zh: "“{name}”是已有的相似人群，有 {count, number} 个成员{deliveries, plural, =0 {} other {，并用于 # 个投放}}。请换一个名称，或确认替换它。",
  },
  "lookalike.learnedBack": {
    status: 409,
    en: "The model weighs “{tag}”, which is worked out from the very event that defines its seed or negatives. Its figures are too good and it cannot be saved. Train a new one.",
    zh: "模型使用了“{tag}”，而该标签正是由定义种子或负样本的事件计算得出的。其指标虚高，不能保存为人群。请重新训练。",
  },
  "lookalike.chance": {
    en: "The model is no better than chance (AUC {auc, number, ::.00}): these tags do not tell the seed from the others. Its audience would be as good as a random one.",
    zh: "该模型并不优于随机（AUC {auc, number, ::.00}）：这些标签无法区分种子与其他用户，得到的人群与随机抽取无异。",
  },
  "lookalike.fewCandidates": {
    en: "Only {size, number} candidates have any of the model’s tags, fewer than the {asked, number} asked for. The audience has them all.",
    zh: "具有模型所用标签的候选用户只有 {size, number} 个，少于所需的 {asked, number} 个，已全部加入人群。",
  },
  "lookalike.sampling": { en: "Drawing examples", zh: "正在抽取样本" },
  "lookalike.training": { en: "Training the model", zh: "正在训练模型" },
  "lookalike.scoring": { en: "Scoring the candidates", zh: "正在为候选用户打分" },

  "lift.whichGroups": {
    en: "Give a delivery, or both a treatment and a control audience.",
    zh: "请指定一个投放，或同时指定实验人群和对照人群。",
  },
  "lift.alreadyPlanned": {
    en: "A delivery knows its own shares. Give a planned percentage only for two audiences.",
    zh: "投放已有自己的分组比例。计划占比只适用于比较两个人群。",
  },
  "lift.noSplit": {
    en: "The delivery “{delivery}” is not split, so it has no arms to compare.",
    zh: "投放“{delivery}”没有分组，无法比较。",
  },
  "lift.whichArms": {
    en: "Say which arm is the treatment and which the control. The arms are: {arms}.",
    zh: "请指定哪个分组是实验组、哪个是对照组。现有分组：{arms}。",
  },
  "lift.groupsOverlap": {
    en: "{count, plural, one {# user is} other {# users are}} in both “{treatmentName}” and “{controlName}”. Compare groups that share nobody.",
    zh: "有 {count, number} 个用户同时属于“{treatmentName}”和“{controlName}”。请比较互不重叠的人群。",
  },
  "lift.emptyGroup": {
    en: "“{name}” has no members, so there is nothing to compare.",
    zh: "“{name}”没有成员，无法比较。",
  },
  "lift.enteredApart": {
    en: "The users of “{treatmentName}” and “{controlName}” entered the delivery at different times, so they cannot be compared.",
    zh: "“{treatmentName}”和“{controlName}”的用户在不同时间进入投放，无法比较。",
  },
  "lift.notANumber": {
    en: "“{tag}” does not hold one number per user, so it has no mean. Give a rule as the outcome instead.",
    zh: "“{tag}”不是每个用户一个数值的标签，无法求均值。请改用规则作为结果指标。",
  },
  "lift.notRandomised": {
    en: "These groups are not the arms of an existing delivery. Unless they were assigned at random, the difference may come from who is in them and not from the campaign.",
    zh: "这两组不是某个现有投放的分组。除非它们是随机分配的，否则差异可能来自人群本身，而非活动效果。",
  },
  "lift.unevenSplit": {
    en: "The groups' sizes ({sizes}) do not fit the split ({planned}). Users may have been lost from one of them, which would bias the result.",
    zh: "各组人数（{sizes}）与分组比例（{planned}）不符。某一组可能丢失了用户，结果会因此产生偏差。",
  },
  "lift.reweighted": {
    en: "The arms' shares were changed after users had been assigned. Each arm's rate is therefore weighted to the same mix of early and late entrants, and may differ from its plain count.",
    zh: "分组比例在已有用户分组之后被修改过。因此各分组的比率已按相同的早晚进入用户构成加权，可能与直接计算的结果不同。",
  },
  "lift.fewOutcomes": {
    en: "A group has fewer than {few, number} users with, or without, the outcome, so the p-value is rough.",
    zh: "某一组中达成（或未达成）结果的用户少于 {few, number} 个，p 值仅供参考。",
  },
  "lift.breakdownCut": {
    en: "The breakdown shows only {limit, number} values of “{tag}”.",
    zh: "细分结果只显示“{tag}”的 {limit, number} 个取值。",
  },
} as const satisfies NoticeTexts;
