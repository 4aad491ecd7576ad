/** What a speaker is called and coloured. */
import type { Schemas } from "./api";
import { texts } from "./texts";

export const COLOURS = 8;
const t = texts({ speaker: "Speaker" }, { speaker: "Мовець" });

export const numberOf = (label: string) => Number(/\d+/.exec(label)?.[0] ?? 1);
export const colourOf = (label: string) => (numberOf(label) + COLOURS - 1) % COLOURS;

/** A suggestion is never shown as a fact. One without a name has the label that exports and commands use. */
export function nameOf(label: string, speakers: readonly Schemas["Speaker"][]): string {
  const known = speakers.find((speaker) => speaker.label === label);
  if (known?.name && known.naming !== "suggested") return known.name;
  return /^S\d+$/.test(label) ? `${t.speaker} ${label}` : label;
}
