/** An ID is any text, `..` included, so it travels in the query and not in the path. */
export function userHref(id: string, audience?: string): string {
  return `/users?${new URLSearchParams({ id, ...(audience && { audience }) })}`;
}
