import type { Tag } from "@/server/shared/tags";
import { foldName } from "@/server/shared/text";

export interface Category {
  /** Empty for the tags that have none. */
  path: string;
  name: string;
  depth: number;
  /** How many tags it has, including those of the categories below it. */
  tags: number;
}

function pathsOf({ category }: Pick<Tag, "category">): string[] {
  const levels = category
    .split("/")
    .map((level) => level.trim())
    .filter(Boolean);
  return levels.length === 0
    ? [""]
    : levels.map((_, depth) => levels.slice(0, depth + 1).join("/"));
}

/** The tree, flattened: each category right before those below it, and the empty one last. */
export function listCategories(tags: Pick<Tag, "category">[]): Category[] {
  const counts = new Map<string, number>();
  for (const path of tags.flatMap(pathsOf)) counts.set(path, (counts.get(path) ?? 0) + 1);

  function below(parent: string): string[] {
    return [...counts.keys()]
      .filter((path) => path !== "" && path.split("/").slice(0, -1).join("/") === parent)
      .sort((a, b) => a.localeCompare(b))
      .flatMap((path) => [path, ...below(path)]);
  }

  return [...below(""), ...(counts.has("") ? [""] : [])].map((path) => {
    const levels = path.split("/");
    return {
      path,
      name: levels.at(-1) ?? "",
      depth: levels.length - 1,
      tags: counts.get(path) ?? 0,
    };
  });
}

export function filterTags<Listed extends Tag>(
  tags: Listed[],
  category: string | undefined,
  search: string,
): Listed[] {
  const wanted = foldName(search);
  return tags.filter(
    (tag) =>
      (category === undefined || pathsOf(tag).includes(category)) &&
      [tag.key, tag.name, tag.description, tag.category, tag.owner?.name ?? ""].some((text) =>
        foldName(text).includes(wanted),
      ),
  );
}
