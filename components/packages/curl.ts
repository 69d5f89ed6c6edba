/** Single quotes keep everything but themselves from the shell. */
function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}

export function curlLine(url: string, fileName: string): string {
  return `curl --fail --output ${quoted(`./${fileName}`)} ${quoted(url)}`;
}
