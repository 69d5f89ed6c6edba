import type { GroupDraft } from "#shared/priorities";
import type { RuleNode } from "#shared/rule";

export interface SampleAudience {
  readonly name: string;
  readonly description: string;
  readonly root: RuleNode;
}

const HIGH_VALUE = "High-value members 高价值会员";
const PARENTS = "Young parents 年轻父母";
const LAPSING = "Lapsing 流失风险";

/** In the order of saving: the campaign uses two of the others. */
export const SAMPLE_AUDIENCES: readonly SampleAudience[] = [
  {
    name: HIGH_VALUE,
    description:
      "Synthetic. Gold and Platinum members. Their TGI shows high incomes, iOS and travel.",
    root: { type: "tag", tag: "membership", in: ["Gold", "Platinum"] },
  },
  {
    name: PARENTS,
    description: "Synthetic. Parents under 40. Their TGI shows parenting and baby goods.",
    root: {
      type: "and",
      children: [
        { type: "tag", tag: "has_children", in: ["yes"] },
        { type: "range", tag: "age", lt: 40 },
      ],
    },
  },
  {
    name: LAPSING,
    description: "Synthetic. Not seen for 90 days. Their TGI shows many support tickets.",
    root: { type: "range", tag: "last_active", lte: { daysAgo: 90 } },
  },
  {
    name: "Spring travel campaign 春季出游活动",
    description:
      "Synthetic. High-value members in large cities who like travel or fitness, without those lapsing.",
    root: {
      type: "except",
      include: {
        type: "and",
        children: [
          { type: "audience", audience: HIGH_VALUE },
          { type: "tag", tag: "city", in: ["上海", "北京", "深圳", "杭州"] },
          { type: "tag", tag: "interests", in: ["Travel", "Fitness"] },
        ],
      },
      exclude: { type: "audience", audience: LAPSING },
    },
  },
  {
    name: "Abandoned carts 加购未购买",
    description: "Synthetic. Added to the cart in the last 14 days, and bought nothing in them.",
    root: {
      type: "except",
      include: { type: "event", event: "add_to_cart", from: { daysAgo: 14 } },
      exclude: { type: "event", event: "purchase", from: { daysAgo: 14 } },
    },
  },
];

export const SAMPLE_GROUP: GroupDraft = {
  name: "This week 本周",
  places: [
    { audience: LAPSING, cap: 10_000 },
    { audience: HIGH_VALUE, cap: null },
    { audience: PARENTS, cap: 20_000 },
  ],
};
