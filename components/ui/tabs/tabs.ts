import {
  IconAntennaBars5,
  IconArrowsJoin,
  IconBell,
  IconBolt,
  IconBookmarks,
  IconCalendarClock,
  IconChartBar,
  IconChartLine,
  IconChartSankey,
  IconCirclesRelation,
  IconDatabaseImport,
  IconFileText,
  IconFilter,
  IconFlask,
  IconGridDots,
  IconLayoutGrid,
  IconList,
  IconPlugConnected,
  IconSend,
  IconShieldCheck,
  IconSitemap,
  IconSortDescending,
  IconTable,
  IconUserSearch,
  IconUsersPlus,
  type TablerIcon,
} from "@tabler/icons-react";
import type { Messages } from "next-intl";

type Labels = Messages["tabs"]["labels"];

/** A section and one of its tabs, such as "data.tasks". It is also the key of the tab's label. */
export type TabName = {
  [Section in keyof Labels]: `${Section}.${keyof Labels[Section] & string}`;
}[keyof Labels];

export interface Tab {
  name: TabName;
  href: string;
  icon?: TablerIcon;
}

// One section's pages may come from several wings, so the tabs are listed here and not in a feature.
const TABS: readonly Tab[] = [
  { name: "reports.tgi", href: "/reports", icon: IconChartBar },
  { name: "reports.saved", href: "/reports/saved", icon: IconBookmarks },
  { name: "reports.overlap", href: "/reports/overlap", icon: IconCirclesRelation },
  { name: "reports.rfm", href: "/reports/rfm", icon: IconLayoutGrid },
  { name: "reports.lookalikes", href: "/reports/lookalikes", icon: IconUsersPlus },
  { name: "reports.lift", href: "/reports/lift", icon: IconFlask },
  { name: "reports.movement", href: "/reports/movement", icon: IconChartSankey },
  { name: "events.definitions", href: "/events", icon: IconList },
  { name: "events.trend", href: "/events/trends", icon: IconChartLine },
  { name: "events.topValues", href: "/events/top-values", icon: IconSortDescending },
  { name: "events.funnel", href: "/events/funnels", icon: IconFilter },
  { name: "events.paths", href: "/events/paths", icon: IconChartSankey },
  { name: "events.retention", href: "/events/retention", icon: IconGridDots },
  { name: "events.tracking", href: "/events/tracking", icon: IconAntennaBars5 },
  { name: "deliveries.list", href: "/deliveries", icon: IconSend },
  { name: "deliveries.destinations", href: "/deliveries/destinations", icon: IconPlugConnected },
  { name: "users.lookUp", href: "/users", icon: IconUserSearch },
  { name: "users.identity", href: "/identity", icon: IconArrowsJoin },
  { name: "import.file", href: "/import", icon: IconFileText },
  { name: "import.events", href: "/import/events", icon: IconBolt },
  { name: "import.lookups", href: "/import/lookups", icon: IconTable },
  { name: "data.sources", href: "/data", icon: IconDatabaseImport },
  { name: "data.connections", href: "/data/connections", icon: IconPlugConnected },
  { name: "data.tasks", href: "/data/tasks", icon: IconCalendarClock },
  { name: "data.quality", href: "/data/quality", icon: IconShieldCheck },
  { name: "data.lineage", href: "/data/lineage", icon: IconSitemap },
  { name: "data.alerts", href: "/data/alerts", icon: IconBell },
  { name: "settings.workspace", href: "/settings" },
  { name: "settings.presets", href: "/settings/presets" },
  { name: "settings.webhooks", href: "/settings/webhooks" },
  { name: "settings.accounts", href: "/settings/accounts" },
  { name: "settings.keys", href: "/settings/keys" },
  { name: "settings.audit", href: "/settings/audit" },
  { name: "settings.storage", href: "/settings/storage" },
];

export function sectionOf(name: TabName): keyof Labels {
  return name.split(".")[0] as keyof Labels;
}

export function tabsOf(section: keyof Labels): Tab[] {
  return TABS.filter(({ name }) => sectionOf(name) === section);
}
