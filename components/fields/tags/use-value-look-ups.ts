import { useTranslations } from "next-intl";
import type { AsOf } from "@/server/shared/rule";
import { MOST_VALUES_ASKED, MOST_VALUES_LISTED, type Tag } from "@/server/shared/tags";
import { useTRPCClient } from "../../ui/trpc";
import { valueIdentity } from "../values/value-identity";
import { indexLabels } from "../values/values";

interface ValueLookUps {
  /** Every value that the search finds, shown or not. */
  findAll(search: string): Promise<string[]>;
  /** Turns pasted texts into values. A text may be a value's label, but a value spelled that way wins. */
  resolve(texts: readonly string[]): Promise<string[]>;
}

export function useValueLookUps(tag: Tag, dimensions: string[], asOf?: AsOf): ValueLookUps {
  const t = useTranslations("tagFields.values");
  const client = useTRPCClient();
  const asked = { key: tag.key, dimensions, asOf, limit: MOST_VALUES_LISTED };
  return {
    async findAll(search) {
      const { values, more } = await client.tags.values.query({
        ...asked,
        search: search || undefined,
      });
      if (more) throw new Error(t("tooMany", { limit: MOST_VALUES_LISTED }));
      return values.map(({ value }) => value);
    },
    async resolve(texts) {
      const labelled = indexLabels(tag);
      const labels = texts.filter((text) => labelled(text).length > 0);
      const own = new Set<string>();
      for (let start = 0; start < labels.length; start += MOST_VALUES_ASKED) {
        const only = labels.slice(start, start + MOST_VALUES_ASKED);
        const { values } = await client.tags.values.query({ ...asked, only });
        for (const { value } of values) own.add(valueIdentity(tag, value));
      }
      const values = texts.flatMap((text) => {
        const meant = labelled(text);
        return meant.length > 0 && !own.has(valueIdentity(tag, text)) ? meant : text;
      });
      return [...new Set(values)];
    },
  };
}
