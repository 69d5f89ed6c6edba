import { isUnmistakable } from "./look";

export const HIDDEN = "••••";

/** Up to a quarter of the text, and at most `most` characters. */
function shownLength(characters: readonly string[], most: number): number {
  return Math.min(most, Math.floor(characters.length / 4));
}

/** Enough to tell a user's identifiers apart, and too little to reach anyone. The length is hidden too. */
export function maskIdentifier(identifier: string): string {
  const [, name, domain] = /^([^@]+)(@[\p{L}\p{N}.-]+)$/u.exec(identifier) ?? [];
  if (name && domain) {
    const characters = [...name];
    return characters.slice(0, shownLength(characters, 2)).join("") + HIDDEN + domain;
  }
  const characters = [...identifier];
  return HIDDEN + characters.slice(characters.length - shownLength(characters, 4)).join("");
}

/** For an address or a phone number among values that are not personal as a whole. */
export function maskStray(value: string): string {
  return isUnmistakable(value) ? maskIdentifier(value) : value;
}
