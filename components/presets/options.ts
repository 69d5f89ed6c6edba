import type { PresetOptions } from "@/server/shared/presets";

export type OptionName = keyof PresetOptions;

export function namesOf(options: PresetOptions): OptionName[] {
  return Object.keys(options) as OptionName[];
}

/** Only these are stored, so that the others go on following `base`. */
export function departures(options: PresetOptions, base: PresetOptions): PresetOptions {
  return Object.fromEntries(
    namesOf(options).flatMap((name) =>
      options[name] === base[name] ? [] : [[name, options[name]]],
    ),
  );
}
