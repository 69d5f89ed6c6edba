import { useQuery } from "@tanstack/react-query";
import { useTranslations } from "next-intl";
import type { TgiRow } from "@/server/shared/reports";
import type { Tag } from "@/server/shared/tags";
import { useTRPC } from "../ui/trpc";
import { useFormat } from "../ui/use-format";
import { useValueLabel } from "../ui/use-value-label";

export interface Labels {
  tags: Tag[];
  tag(key: string): string;
  value(row: TgiRow): string;
  /** A dash stands for a figure that cannot be computed. */
  share(share: number | null | undefined): string;
  tgi(tgi: number | null | undefined): string;
}

export function useLabels(): Labels {
  const t = useTranslations("reports");
  const format = useFormat();
  const labelOf = useValueLabel();
  const tags = useQuery(useTRPC().tags.list.queryOptions()).data?.tags ?? [];
  const byKey = new Map(tags.map((tag) => [tag.key, tag]));
  return {
    tags,
    tag: (key) => byKey.get(key)?.name ?? key,
    value({ tag, value, range }) {
      const { gte, lt } = range ?? {};
      if (gte !== undefined && lt !== undefined) {
        return t("between", { gte, lt });
      }
      if (gte !== undefined) {
        return `≥ ${gte}`;
      }
      return lt === undefined ? labelOf(byKey.get(tag), value) : `< ${lt}`;
    },
    share: (share) => (typeof share === "number" ? format.percent(share) : "–"),
    tgi: (tgi) => (typeof tgi === "number" ? format.decimal(tgi) : "–"),
  };
}
