import deliveriesEn from "../../activation/deliveries/messages/en.json";
import deliveriesZh from "../../activation/deliveries/messages/zh.json";
import destinationsEn from "../../activation/destinations/messages/en.json";
import destinationsZh from "../../activation/destinations/messages/zh.json";
import linksEn from "../../activation/links/messages/en.json";
import linksZh from "../../activation/links/messages/zh.json";
import packagesEn from "../../activation/packages/messages/en.json";
import packagesZh from "../../activation/packages/messages/zh.json";
import presetsEn from "../../activation/presets/messages/en.json";
import presetsZh from "../../activation/presets/messages/zh.json";
import snapshotsEn from "../../activation/snapshots/messages/en.json";
import snapshotsZh from "../../activation/snapshots/messages/zh.json";
import syncsEn from "../../activation/syncs/messages/en.json";
import syncsZh from "../../activation/syncs/messages/zh.json";
import keysEn from "../../admin/accounts/keys/messages/en.json";
import keysZh from "../../admin/accounts/keys/messages/zh.json";
import accountsEn from "../../admin/accounts/messages/en.json";
import accountsZh from "../../admin/accounts/messages/zh.json";
import auditEn from "../../admin/audit/messages/en.json";
import auditZh from "../../admin/audit/messages/zh.json";
import jobsEn from "../../admin/jobs/messages/en.json";
import jobsZh from "../../admin/jobs/messages/zh.json";
import operationsEn from "../../admin/operations/messages/en.json";
import operationsZh from "../../admin/operations/messages/zh.json";
import privacyEn from "../../admin/privacy/messages/en.json";
import privacyZh from "../../admin/privacy/messages/zh.json";
import alertsEn from "../../admin/scheduler/alerts/messages/en.json";
import alertsZh from "../../admin/scheduler/alerts/messages/zh.json";
import lineageEn from "../../admin/scheduler/lineage/messages/en.json";
import lineageZh from "../../admin/scheduler/lineage/messages/zh.json";
import tasksEn from "../../admin/scheduler/tasks/messages/en.json";
import tasksZh from "../../admin/scheduler/tasks/messages/zh.json";
import webhooksEn from "../../admin/webhooks/messages/en.json";
import webhooksZh from "../../admin/webhooks/messages/zh.json";
import workspaceEn from "../../admin/workspace/messages/en.json";
import workspaceZh from "../../admin/workspace/messages/zh.json";
import audienceFieldsEn from "../../fields/audiences/messages/en.json";
import audienceFieldsZh from "../../fields/audiences/messages/zh.json";
import eventFieldsEn from "../../fields/events/messages/en.json";
import eventFieldsZh from "../../fields/events/messages/zh.json";
import fileFieldsEn from "../../fields/files/messages/en.json";
import fileFieldsZh from "../../fields/files/messages/zh.json";
import fieldsEn from "../../fields/messages/en.json";
import fieldsZh from "../../fields/messages/zh.json";
import rulesEn from "../../fields/rules/messages/en.json";
import rulesZh from "../../fields/rules/messages/zh.json";
import tagFieldsEn from "../../fields/tags/messages/en.json";
import tagFieldsZh from "../../fields/tags/messages/zh.json";
import timingEn from "../../fields/timing/messages/en.json";
import timingZh from "../../fields/timing/messages/zh.json";
import valueFieldsEn from "../../fields/values/messages/en.json";
import valueFieldsZh from "../../fields/values/messages/zh.json";
import behavioursEn from "../../ingest/behaviours/messages/en.json";
import behavioursZh from "../../ingest/behaviours/messages/zh.json";
import connectionsEn from "../../ingest/connections/messages/en.json";
import connectionsZh from "../../ingest/connections/messages/zh.json";
import eventsEn from "../../ingest/events/messages/en.json";
import eventsZh from "../../ingest/events/messages/zh.json";
import formulasEn from "../../ingest/formulas/messages/en.json";
import formulasZh from "../../ingest/formulas/messages/zh.json";
import importsEn from "../../ingest/imports/messages/en.json";
import importsZh from "../../ingest/imports/messages/zh.json";
import lookupsEn from "../../ingest/lookups/messages/en.json";
import lookupsZh from "../../ingest/lookups/messages/zh.json";
import qualityEn from "../../ingest/quality/messages/en.json";
import qualityZh from "../../ingest/quality/messages/zh.json";
import recipesEn from "../../ingest/recipes/messages/en.json";
import recipesZh from "../../ingest/recipes/messages/zh.json";
import rfmEn from "../../ingest/rfm/messages/en.json";
import rfmZh from "../../ingest/rfm/messages/zh.json";
import sourcesEn from "../../ingest/sources/messages/en.json";
import sourcesZh from "../../ingest/sources/messages/zh.json";
import eventAnalysesEn from "../../insight/event-analyses/messages/en.json";
import eventAnalysesZh from "../../insight/event-analyses/messages/zh.json";
import liftEn from "../../insight/lift/messages/en.json";
import liftZh from "../../insight/lift/messages/zh.json";
import lookalikesEn from "../../insight/lookalikes/messages/en.json";
import lookalikesZh from "../../insight/lookalikes/messages/zh.json";
import metricsEn from "../../insight/metrics/messages/en.json";
import metricsZh from "../../insight/metrics/messages/zh.json";
import movementEn from "../../insight/movement/messages/en.json";
import movementZh from "../../insight/movement/messages/zh.json";
import overlapEn from "../../insight/overlap/messages/en.json";
import overlapZh from "../../insight/overlap/messages/zh.json";
import rfmReportEn from "../../insight/rfm/messages/en.json";
import rfmReportZh from "../../insight/rfm/messages/zh.json";
import sheetEn from "../../insight/sheet/messages/en.json";
import sheetZh from "../../insight/sheet/messages/zh.json";
import tgiEn from "../../insight/tgi/messages/en.json";
import tgiZh from "../../insight/tgi/messages/zh.json";
import audiencesEn from "../../library/audiences/messages/en.json";
import audiencesZh from "../../library/audiences/messages/zh.json";
import canvasEn from "../../library/canvas/messages/en.json";
import canvasZh from "../../library/canvas/messages/zh.json";
import identityEn from "../../library/identity/messages/en.json";
import identityZh from "../../library/identity/messages/zh.json";
import prioritiesEn from "../../library/priorities/messages/en.json";
import prioritiesZh from "../../library/priorities/messages/zh.json";
import tagsEn from "../../library/tags/messages/en.json";
import tagsZh from "../../library/tags/messages/zh.json";
import usersEn from "../../library/users/messages/en.json";
import usersZh from "../../library/users/messages/zh.json";
import type { Locale } from "../../ui/locale";
import uiEn from "../../ui/messages/en.json";
import uiZh from "../../ui/messages/zh.json";
import tabsEn from "../../ui/tabs/messages/en.json";
import tabsZh from "../../ui/tabs/messages/zh.json";
import authEn from "../auth/messages/en.json";
import authZh from "../auth/messages/zh.json";
import homeEn from "../home/messages/en.json";
import homeZh from "../home/messages/zh.json";
import shellEn from "../messages/en.json";
import shellZh from "../messages/zh.json";

/** Each feature's texts, under the namespace that `useTranslations` takes. */
const features = {
  ui: { en: uiEn, zh: uiZh },
  tabs: { en: tabsEn, zh: tabsZh },
  fields: { en: fieldsEn, zh: fieldsZh },
  audienceFields: { en: audienceFieldsEn, zh: audienceFieldsZh },
  eventFields: { en: eventFieldsEn, zh: eventFieldsZh },
  fileFields: { en: fileFieldsEn, zh: fileFieldsZh },
  rules: { en: rulesEn, zh: rulesZh },
  tagFields: { en: tagFieldsEn, zh: tagFieldsZh },
  timing: { en: timingEn, zh: timingZh },
  valueFields: { en: valueFieldsEn, zh: valueFieldsZh },
  behaviours: { en: behavioursEn, zh: behavioursZh },
  formulas: { en: formulasEn, zh: formulasZh },
  recipes: { en: recipesEn, zh: recipesZh },
  rfm: { en: rfmEn, zh: rfmZh },
  rfmReport: { en: rfmReportEn, zh: rfmReportZh },
  connections: { en: connectionsEn, zh: connectionsZh },
  lookups: { en: lookupsEn, zh: lookupsZh },
  events: { en: eventsEn, zh: eventsZh },
  imports: { en: importsEn, zh: importsZh },
  quality: { en: qualityEn, zh: qualityZh },
  sources: { en: sourcesEn, zh: sourcesZh },
  identity: { en: identityEn, zh: identityZh },
  priorities: { en: prioritiesEn, zh: prioritiesZh },
  destinations: { en: destinationsEn, zh: destinationsZh },
  syncs: { en: syncsEn, zh: syncsZh },
  deliveries: { en: deliveriesEn, zh: deliveriesZh },
  links: { en: linksEn, zh: linksZh },
  packages: { en: packagesEn, zh: packagesZh },
  presets: { en: presetsEn, zh: presetsZh },
  snapshots: { en: snapshotsEn, zh: snapshotsZh },
  audiences: { en: audiencesEn, zh: audiencesZh },
  canvas: { en: canvasEn, zh: canvasZh },
  tags: { en: tagsEn, zh: tagsZh },
  users: { en: usersEn, zh: usersZh },
  eventAnalyses: { en: eventAnalysesEn, zh: eventAnalysesZh },
  lift: { en: liftEn, zh: liftZh },
  lookalikes: { en: lookalikesEn, zh: lookalikesZh },
  metrics: { en: metricsEn, zh: metricsZh },
  movement: { en: movementEn, zh: movementZh },
  overlap: { en: overlapEn, zh: overlapZh },
  sheet: { en: sheetEn, zh: sheetZh },
  tgi: { en: tgiEn, zh: tgiZh },
  accounts: { en: accountsEn, zh: accountsZh },
  keys: { en: keysEn, zh: keysZh },
  audit: { en: auditEn, zh: auditZh },
  jobs: { en: jobsEn, zh: jobsZh },
  operations: { en: operationsEn, zh: operationsZh },
  privacy: { en: privacyEn, zh: privacyZh },
  alerts: { en: alertsEn, zh: alertsZh },
  lineage: { en: lineageEn, zh: lineageZh },
  tasks: { en: tasksEn, zh: tasksZh },
  webhooks: { en: webhooksEn, zh: webhooksZh },
  workspace: { en: workspaceEn, zh: workspaceZh },
  shell: { en: shellEn, zh: shellZh },
  auth: { en: authEn, zh: authZh },
  home: { en: homeEn, zh: homeZh },
};

export type Messages = { [Feature in keyof typeof features]: (typeof features)[Feature]["en"] };

function messagesIn(locale: Locale): Messages {
  const entries = Object.entries(features).map(([feature, texts]) => [feature, texts[locale]]);
  return Object.fromEntries(entries);
}

export const messages: Record<Locale, Messages> = { en: messagesIn("en"), zh: messagesIn("zh") };

declare module "next-intl" {
  interface AppConfig {
    Locale: Locale;
    Messages: Messages;
  }
}
