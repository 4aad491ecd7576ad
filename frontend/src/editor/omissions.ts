/** The parts of a recording that its transcript does not cover. */
import type { Schemas } from "../api";
import { texts } from "../texts";

export type Omission = Schemas["Omission"];

export const omissionNames = texts<Record<Omission["kind"], string>>(
  {
    damaged: "Damaged audio",
    gap: "Gap in the recording",
    truncated: "The file ends early",
    unused_track: "Track not transcribed",
    speech_without_words: "Missed speech",
    not_spoken: "In the script, not spoken",
    not_in_script: "Spoken, not in the script",
  },
  {
    damaged: "Пошкоджений звук",
    gap: "Розрив у записі",
    truncated: "Файл обірвано",
    unused_track: "Нерозшифрована доріжка",
    speech_without_words: "Пропущене мовлення",
    not_spoken: "Є в сценарії, не сказано",
    not_in_script: "Сказано, немає в сценарії",
  },
);

export const hasPlace = (omission: Omission) => omission.kind !== "unused_track";
