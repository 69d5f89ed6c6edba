import { useLocale } from "next-intl";
import { useIdTypeName } from "../../ui/use-identifier-types";

/** A rule's identifier types in the reader's words, such as "E-mail or Phone". */
export function useTypeNames(): (keys: readonly string[]) => string {
  const list = new Intl.ListFormat(useLocale(), { type: "disjunction" });
  const nameOf = useIdTypeName();
  return (keys) => list.format(keys.map(nameOf));
}
