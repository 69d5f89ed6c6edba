/** The form in which tag keys, column names and audience names are compared. */
export function foldName(text: string): string {
  return text.trim().normalize("NFC").toLowerCase();
}
