// All that a workspace says about what it stores, to be compared between releases.
import type { Instance } from "../instance";

export type Answers = Record<string, unknown>;

const LISTS = [
  "/workspace",
  "/accounts",
  "/keys",
  "/identifier-types",
  "/tags",
  "/behaviour-tags",
  "/events",
  "/events/Purchase/properties",
  "/events/Purchase/properties/amount",
  "/imports/events",
  "/lookups",
  "/connections",
  "/sources",
  "/quality/rules",
  "/served-metrics",
  "/served-metrics/Sizes/rows",
  "/audiences",
  "/presets",
  "/deliveries",
  "/suppressions",
  "/erasures",
  "/webhooks",
  "/reports",
  "/lookalikes",
  "/users/u4",
  "/users/u6/export",
  "/users/u550/export",
];

/** These follow the clock or the server's address, whatever is stored. */
const PASSING = /^(exportedAt|lagSeconds|lastUsedAt|nextAt|dueAt|delay|delays|publicUrl)$/;

/** Each `GET` whose answer is kept. */
export async function listQuestions(corral: Instance): Promise<string[]> {
  const { tags } = await corral.get("/tags");
  const { audiences } = await corral.get("/audiences");
  const { deliveries } = await corral.get("/deliveries");
  const { packages } = await corral.get("/packages");
  const { reports } = await corral.get("/reports");
  const { models } = await corral.get("/lookalikes");
  // Retention removes the other packages once the fixture is old enough.
  const linked = packages.filter(({ links }) => links.length > 0);
  return [
    ...LISTS,
    ...tags.map(({ key }) => `/tags/${key}/values`),
    ...audiences.flatMap(({ id }) => [`/audiences/${id}`, `/audiences/${id}/versions`]),
    ...deliveries.map(({ id }) => `/deliveries/${id}`),
    ...linked.map(({ id }) => `/packages/${id}`),
    ...reports.flatMap(({ id }) => [`/reports/${id}`, `/reports/${id}/tgi?base=members`]),
    ...models.map(({ id }) => `/lookalikes/${id}`),
  ];
}

export async function ask(corral: Instance, questions: readonly string[]): Promise<Answers> {
  const answers: Answers = {};
  for (const path of questions) {
    const text = JSON.stringify(await corral.get(path)).replaceAll(corral.url, "");
    answers[path] = JSON.parse(text, (key, value) => (PASSING.test(key) ? undefined : value));
  }
  return answers;
}
