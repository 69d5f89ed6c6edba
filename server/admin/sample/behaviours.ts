// The sample's tags that are worked out: from events, from other tags and from a metric.

import { createBehaviour } from "#ingest/behaviours/define";
import { createRfm } from "#ingest/behaviours/rfm/define";
import { createFormula } from "#ingest/formulas/define";
import { saveMetric } from "#insight/metrics/save";
import { createMetricTag } from "#insight/metrics/tags/define";
import { systemActor } from "#kernel/actor/actor";
import type { JobContext } from "#kernel/jobs/context";
import { waitForJob } from "#kernel/jobs/wait";
import type { Stores } from "#kernel/stores";
import { newBehaviourSchema } from "#shared/behaviours";
import { newFormulaSchema } from "#shared/formulas";
import { metricDefinitionSchema } from "#shared/metrics";
import { notice } from "#shared/notices";
import { newRfmSchema } from "#shared/rfm";

const category = "Behaviour 行为";
const purchases = { event: "purchase", property: "revenue" };

const BEHAVIOURS = [
  {
    key: "page_views",
    name: "Page views 页面浏览次数",
    description: "Views of each page in the last 7 and 30 days.",
    definition: { event: "page_view", aggregate: "count", by: ["page"], windows: ["7d", "30d"] },
  },
  {
    key: "days_since_purchase",
    name: "Days since purchase 距上次购买天数",
    description: "From the latest purchase event.",
    definition: { event: "purchase", aggregate: "daysSinceLast" },
  },
  {
    key: "revenue",
    name: "Revenue 消费金额",
    description: "In the last 30 days, in the 30 before those, and in the last calendar month.",
    definition: { ...purchases, aggregate: "sum", windows: ["30d", "60d-30d", "last_month"] },
  },
  {
    key: "refunds",
    name: "Refunds 退款金额",
    description: "For what was returned in the last 30 days.",
    definition: { event: "return", property: "refund", aggregate: "sum", windows: ["30d"] },
  },
  {
    key: "median_purchase",
    name: "Median purchase by department 各部门单笔消费中位数",
    description: "The department is looked up by each purchase's category.",
    definition: {
      ...purchases,
      aggregate: "median",
      by: [{ property: "category", lookup: { table: "assortment", column: "department" } }],
    },
  },
].map((behaviour) => newBehaviourSchema.parse({ ...behaviour, category }));

const RFM = newRfmSchema.parse({
  key: "rfm",
  name: "RFM",
  description: "Buyers in tiers, by how lately and how often they bought.",
  category,
  event: purchases.event,
  amount: purchases.property,
});

const FORMULAS = [
  {
    key: "spend_halved",
    name: "Spend halved 消费减半",
    description: "Spent at most half as much in the last 30 days as in the 30 before.",
    definition: { expression: "revenue['30d'] / revenue['60d-30d'] <= 0.5" },
  },
  {
    key: "returns_often",
    name: "Returns over a third 退货超过三分之一",
    description: "Was refunded over a third of what they spent in the last 30 days.",
    definition: { expression: "refunds / revenue['30d'] > 1 / 3" },
  },
  {
    key: "average_order",
    name: "Average order 平均客单价",
    description: "Over 12 months. Those with no orders have no value.",
    definition: { expression: "round(spend_12m / orders_12m, 2)" },
  },
  {
    key: "years_as_customer",
    name: "Years as a customer 注册年数",
    description: "Whole years since signing up, as of today.",
    definition: { expression: "age('year', signed_up, today())" },
  },
].map((formula) => newFormulaSchema.parse({ ...formula, category }));

const METRIC = metricDefinitionSchema.parse({
  name: "Visits 访问",
  description: "Synthetic. On how many days each user looked at a page.",
  query: "SELECT user, uniqExact(toDate(time)) AS days FROM events GROUP BY user",
  events: ["page_view"],
  key: "user",
  perUser: true,
  cron: "0 4 * * *",
});

const METRIC_TAG = {
  key: "visit_days",
  name: "Days with a visit 访问天数",
  description: "A column of the metric of visits.",
  category,
  definition: { metric: METRIC.name, column: "days" },
};

/** Whoever may load the sample need not be allowed to write SQL, so its metric is Corral's own. */
async function defineMetricTag(stores: Stores, signal: AbortSignal): Promise<{ jobId: string }> {
  const where = { name: METRIC.name };
  if ((await stores.db.metric.count({ where })) === 0)
    await saveMetric(stores, systemActor, METRIC);
  const { jobId } = await stores.db.metric.findFirstOrThrow({ where });
  if (jobId) await waitForJob(stores, jobId, { signal });
  return createMetricTag(stores, systemActor, METRIC_TAG);
}

/** The tags' refreshes are jobs of their own. The sample is ready when they have ended. */
export async function defineSampleBehaviours({
  stores,
  actor,
  signal,
  progress,
}: JobContext): Promise<void> {
  type Step = [key: string, define: () => Promise<{ jobId: string } | { jobIds: string[] }>];
  const ofTypedSql: Step[] = [
    ...FORMULAS.map((own): Step => [own.key, () => createFormula(stores, actor, own)]),
    [METRIC_TAG.key, () => defineMetricTag(stores, signal)],
  ];
  const steps: Step[] = [
    ...BEHAVIOURS.map((own): Step => [own.key, () => createBehaviour(stores, actor, own)]),
    [RFM.key, () => createRfm(stores, actor, RFM)],
    // A ClickHouse of one's own may have no user for typed SQL.
    ...(stores.warehouse.restricted ? ofTypedSql : []),
  ];
  for (const [place, [key, define]] of steps.entries()) {
    progress(place / steps.length, notice("behaviour.counting"));
    // An earlier attempt may have got this far.
    if ((await stores.catalog.read()).findTag(key)) continue;
    const started = await define();
    for (const jobId of "jobIds" in started ? started.jobIds : [started.jobId]) {
      await waitForJob(stores, jobId, { signal });
    }
  }
}
