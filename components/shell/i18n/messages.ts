import accountsEn from "../../accounts/messages/en.json";
import accountsZh from "../../accounts/messages/zh.json";
import alertsEn from "../../alerts/messages/en.json";
import alertsZh from "../../alerts/messages/zh.json";
import analysesEn from "../../analyses/messages/en.json";
import analysesZh from "../../analyses/messages/zh.json";
import audiencesEn from "../../audiences/messages/en.json";
import audiencesZh from "../../audiences/messages/zh.json";
import auditEn from "../../audit/messages/en.json";
import auditZh from "../../audit/messages/zh.json";
import authEn from "../../auth/messages/en.json";
import authZh from "../../auth/messages/zh.json";
import behavioursEn from "../../behaviours/messages/en.json";
import behavioursZh from "../../behaviours/messages/zh.json";
import canvasEn from "../../canvas/messages/en.json";
import canvasZh from "../../canvas/messages/zh.json";
import connectionsEn from "../../connections/messages/en.json";
import connectionsZh from "../../connections/messages/zh.json";
import dataEn from "../../data/messages/en.json";
import dataZh from "../../data/messages/zh.json";
import deliveriesEn from "../../deliveries/messages/en.json";
import deliveriesZh from "../../deliveries/messages/zh.json";
import eventsEn from "../../events/messages/en.json";
import eventsZh from "../../events/messages/zh.json";
import homeEn from "../../home/messages/en.json";
import homeZh from "../../home/messages/zh.json";
import importsEn from "../../imports/messages/en.json";
import importsZh from "../../imports/messages/zh.json";
import jobsEn from "../../jobs/messages/en.json";
import jobsZh from "../../jobs/messages/zh.json";
import liftEn from "../../lift/messages/en.json";
import liftZh from "../../lift/messages/zh.json";
import lineageEn from "../../lineage/messages/en.json";
import lineageZh from "../../lineage/messages/zh.json";
import linksEn from "../../links/messages/en.json";
import linksZh from "../../links/messages/zh.json";
import lookalikesEn from "../../lookalikes/messages/en.json";
import lookalikesZh from "../../lookalikes/messages/zh.json";
import metricsEn from "../../metrics/messages/en.json";
import metricsZh from "../../metrics/messages/zh.json";
import operationsEn from "../../operations/messages/en.json";
import operationsZh from "../../operations/messages/zh.json";
import overlapEn from "../../overlap/messages/en.json";
import overlapZh from "../../overlap/messages/zh.json";
import packagesEn from "../../packages/messages/en.json";
import packagesZh from "../../packages/messages/zh.json";
import presetsEn from "../../presets/messages/en.json";
import presetsZh from "../../presets/messages/zh.json";
import privacyEn from "../../privacy/messages/en.json";
import privacyZh from "../../privacy/messages/zh.json";
import qualityEn from "../../quality/messages/en.json";
import qualityZh from "../../quality/messages/zh.json";
import reportsEn from "../../reports/messages/en.json";
import reportsZh from "../../reports/messages/zh.json";
import schedulesEn from "../../schedules/messages/en.json";
import schedulesZh from "../../schedules/messages/zh.json";
import settingsEn from "../../settings/messages/en.json";
import settingsZh from "../../settings/messages/zh.json";
import snapshotsEn from "../../snapshots/messages/en.json";
import snapshotsZh from "../../snapshots/messages/zh.json";
import sourcesEn from "../../sources/messages/en.json";
import sourcesZh from "../../sources/messages/zh.json";
import tagsEn from "../../tags/messages/en.json";
import tagsZh from "../../tags/messages/zh.json";
import tasksEn from "../../tasks/messages/en.json";
import tasksZh from "../../tasks/messages/zh.json";
import type { Locale } from "../../ui/locale";
import uiEn from "../../ui/messages/en.json";
import uiZh from "../../ui/messages/zh.json";
import usersEn from "../../users/messages/en.json";
import usersZh from "../../users/messages/zh.json";
import webhooksEn from "../../webhooks/messages/en.json";
import webhooksZh from "../../webhooks/messages/zh.json";
import shellEn from "../messages/en.json";
import shellZh from "../messages/zh.json";

/** Each feature's texts, under the namespace that `useTranslations` takes. */
const features = {
  accounts: { en: accountsEn, zh: accountsZh },
  audit: { en: auditEn, zh: auditZh },
  events: { en: eventsEn, zh: eventsZh },
  analyses: { en: analysesEn, zh: analysesZh },
  behaviours: { en: behavioursEn, zh: behavioursZh },
  alerts: { en: alertsEn, zh: alertsZh },
  connections: { en: connectionsEn, zh: connectionsZh },
  lineage: { en: lineageEn, zh: lineageZh },
  tasks: { en: tasksEn, zh: tasksZh },
  data: { en: dataEn, zh: dataZh },
  deliveries: { en: deliveriesEn, zh: deliveriesZh },
  links: { en: linksEn, zh: linksZh },
  presets: { en: presetsEn, zh: presetsZh },
  privacy: { en: privacyEn, zh: privacyZh },
  schedules: { en: schedulesEn, zh: schedulesZh },
  snapshots: { en: snapshotsEn, zh: snapshotsZh },
  webhooks: { en: webhooksEn, zh: webhooksZh },
  packages: { en: packagesEn, zh: packagesZh },
  quality: { en: qualityEn, zh: qualityZh },
  reports: { en: reportsEn, zh: reportsZh },
  lift: { en: liftEn, zh: liftZh },
  lookalikes: { en: lookalikesEn, zh: lookalikesZh },
  metrics: { en: metricsEn, zh: metricsZh },
  operations: { en: operationsEn, zh: operationsZh },
  overlap: { en: overlapEn, zh: overlapZh },
  settings: { en: settingsEn, zh: settingsZh },
  sources: { en: sourcesEn, zh: sourcesZh },
  tags: { en: tagsEn, zh: tagsZh },
  imports: { en: importsEn, zh: importsZh },
  jobs: { en: jobsEn, zh: jobsZh },
  home: { en: homeEn, zh: homeZh },
  auth: { en: authEn, zh: authZh },
  audiences: { en: audiencesEn, zh: audiencesZh },
  canvas: { en: canvasEn, zh: canvasZh },
  shell: { en: shellEn, zh: shellZh },
  users: { en: usersEn, zh: usersZh },
  ui: { en: uiEn, zh: uiZh },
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
