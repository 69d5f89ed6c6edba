import { SimpleGrid, TextInput } from "@mantine/core";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { CategoryField } from "./category-field";

interface Typed {
  name: string;
  /** Undefined until the person edits the key. Until then it is derived from the name. */
  key?: string;
  category: string;
}

interface Naming {
  typed: Typed;
  values: Required<Typed>;
  change(change: Partial<Typed>): void;
}

/** The form state for a new tag's name, key and category. */
export function useNaming(suggested = ""): Naming {
  const [typed, setTyped] = useState<Typed>({ name: suggested, category: "" });
  const name = typed.name.trim();
  const key = (typed.key ?? name.toLowerCase().replace(/\s+/g, "_")).trim();
  return {
    typed,
    values: { key, name: name || key, category: typed.category },
    change: (change) => setTyped({ ...typed, ...change }),
  };
}

export function NamingFields({ naming, example }: { naming: Naming; example: string }): ReactNode {
  const t = useTranslations("tagFields");
  const { typed, values, change } = naming;
  return (
    <SimpleGrid cols={3}>
      <TextInput
        data-autofocus
        label={t("name")}
        description={example}
        maxLength={200}
        value={typed.name}
        onChange={({ currentTarget }) => change({ name: currentTarget.value })}
      />
      <TextInput
        label={t("key")}
        description={t("keyHint")}
        maxLength={200}
        value={typed.key ?? values.key}
        onChange={({ currentTarget }) => change({ key: currentTarget.value })}
      />
      <CategoryField value={typed.category} onChange={(category) => change({ category })} />
    </SimpleGrid>
  );
}
