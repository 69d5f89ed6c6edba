import { type NewBehaviour, newBehaviourSchema } from "#shared/behaviours";

const category = "Behaviour 行为";

export const SAMPLE_BEHAVIOURS: readonly NewBehaviour[] = [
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
].map((behaviour) => newBehaviourSchema.parse({ ...behaviour, category }));
