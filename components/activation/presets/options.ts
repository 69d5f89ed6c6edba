import { USER_ID_TYPE } from "@/server/shared/identifiers";
import type { PresetOptions } from "@/server/shared/presets";

export type OptionName = keyof PresetOptions;

export function namesOf(options: PresetOptions): OptionName[] {
  return Object.keys(options) as OptionName[];
}

/** The options that touch only some kinds of ID. */
const ID_TYPES_OF: Partial<Record<OptionName, readonly string[]>> = {
  deviceCase: ["idfa", "gaid"],
  deviceHeader: ["idfa", "gaid"],
  idfaCase: ["idfa"],
  phoneForm: ["phone"],
  userHeader: [USER_ID_TYPE],
};

export function bearsOn(name: OptionName, idType: string): boolean {
  return ID_TYPES_OF[name]?.includes(idType) ?? true;
}

/** The options that differ from `base`. Only these are stored, so that the others keep following it. */
export function departures(options: PresetOptions, base: PresetOptions): PresetOptions {
  return Object.fromEntries(
    namesOf(options).flatMap((name) =>
      options[name] === base[name] ? [] : [[name, options[name]]],
    ),
  );
}
