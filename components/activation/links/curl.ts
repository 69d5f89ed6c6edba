/** Quotes text for a shell. Within single quotes, only a single quote needs escaping. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

/** `credentials` are `name:password`, for Basic auth. */
export function curlLine(url: string, fileName: string, credentials?: string): string {
  const user = credentials ? ` --user ${quoted(credentials)}` : "";
  return `curl --fail${user} --output ${quoted(`./${fileName}`)} ${quoted(url)}`;
}
