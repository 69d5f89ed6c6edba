import {
  IconBolt,
  IconChartBar,
  IconCirclesRelation,
  IconDatabase,
  IconFileImport,
  IconHome,
  IconListCheck,
  IconPackage,
  IconSend,
  IconSettings,
  IconShieldLock,
  IconTags,
  IconTrendingUp,
  IconUserSearch,
} from "@tabler/icons-react";

/** `label` is a key under `shell.navigation`. */
export const navigation = [
  { href: "/", label: "home", icon: IconHome },
  { href: "/audiences", label: "audiences", icon: IconCirclesRelation },
  { href: "/reports", label: "reports", icon: IconChartBar },
  { href: "/events", label: "events", icon: IconBolt },
  { href: "/metrics", label: "metrics", icon: IconTrendingUp },
  { href: "/packages", label: "packages", icon: IconPackage },
  { href: "/deliveries", label: "deliveries", icon: IconSend },
  { href: "/tags", label: "tags", icon: IconTags },
  { href: "/users", label: "users", icon: IconUserSearch },
  { href: "/privacy", label: "privacy", icon: IconShieldLock },
  { href: "/import", label: "import", icon: IconFileImport },
  { href: "/data", label: "data", icon: IconDatabase },
  { href: "/jobs", label: "jobs", icon: IconListCheck },
  { href: "/settings", label: "settings", icon: IconSettings },
] as const;

/** The address of the link that stands for a page. Identity is a tab under Users. */
export function linkOfPage(pathname: string): string {
  const first = `/${pathname.split("/")[1]}`;
  return first === "/identity" ? "/users" : first;
}
