const GROUPED = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;

function isAscending(parts: readonly string[]): boolean {
  return parts.every((part, index) => index === 0 || Number(part) > Number(parts[index - 1]));
}

/**
 * The numbers or dates in a typed list. A comma that touches digits on both sides groups thousands, as in
 * `1,500`, or parts a list that has nothing else between its items. Null if it could be either.
 */
export function splitNumbers(text: string): string[] | null {
  const words = text
    .replace(/(?<=\d)，(?=\d)/g, ",")
    .split(/[\s;，；、]+|,(?![\d-])/)
    .filter(Boolean);
  const [only = ""] = words;
  if (words.length === 1 && only.includes(",")) {
    const parts = only.split(",");
    const couldBeList = !parts.some((part) => /^0\d/.test(part) && !part.includes("-"));
    if (!GROUPED.test(only)) return couldBeList ? parts : null;
    // Text such as `1,500` is read as one number, since a list rarely jumps from one digit to
    // three.
    if (couldBeList && isAscending(parts) && !/^[-+]?\d,\d{3}$/.test(only)) return null;
  }
  if (words.some((word) => word.includes(",") && !GROUPED.test(word))) return null;
  return words.map((word) => word.replaceAll(",", ""));
}
