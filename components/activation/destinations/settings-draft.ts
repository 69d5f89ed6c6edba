// A destination's settings as they are typed, and as the server takes them.
import type { Destination, SettingField } from "@/server/shared/destinations";

/** By a field's key. Numbers are kept as text, and null stands for a stored secret that is to go. */
export type SettingsDraft = Record<string, string | boolean | null>;

type Stored = Pick<Destination, "settings" | "secrets">;
type Given = Record<string, string | number | boolean | null>;

export function toSettingsDraft(fields: readonly SettingField[], stored?: Stored): SettingsDraft {
  const entries = fields.map((field) => {
    const value = field.isSecret ? "" : (stored?.settings?.[field.key] ?? field.default);
    return [field.key, field.kind === "boolean" ? value === true : String(value ?? "")];
  });
  return Object.fromEntries(entries);
}

/** An empty field is left out, so that a setting takes its default and a secret stays as it is. */
export function toSettings(fields: readonly SettingField[], draft: SettingsDraft): Given {
  const entries = fields.flatMap(({ key, kind }) => {
    const typed = draft[key];
    if (typed === undefined || typed === "") return [];
    return [[key, kind === "number" && typed !== null ? Number(typed) : typed]];
  });
  return Object.fromEntries(entries);
}

/** The server uses a stored secret only with the settings that it was given for. */
export function needsSecretsAgain(
  fields: readonly SettingField[],
  draft: SettingsDraft,
  stored: Stored,
): boolean {
  const given = toSettings(fields, draft);
  return fields.some(
    ({ key, isSecret, default: usual }) =>
      !isSecret && (given[key] ?? usual) !== (stored.settings?.[key] ?? usual),
  );
}
