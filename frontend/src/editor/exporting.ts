/** The formats, the options that each takes, and the download. */
import { api } from "../api";
import { preference } from "../preferences";
import { texts } from "../texts";
import type { Desk } from "./desk";

const t = texts(
  { unsaved: "Some edits are not saved yet, and the file would lack them." },
  { unsaved: "Деякі правки ще не збережено, і у файлі їх не було б." },
);
const RELEASE_MS = 60_000; // the browser reads the file after the click has returned

const DEFAULTS = {
  profile: "default",
  speaker_names: false,
  timecodes: false,
  frame_rate: "",
  start_timecode: "",
  pageAudio: true,
  kaldiAudio: false,
};
export type Choices = typeof DEFAULTS;
export type Option = keyof Choices;

const SUBTITLES: Option[] = ["profile", "speaker_names", "frame_rate"];
const OPTIONS = {
  docx: ["timecodes"],
  txt: ["timecodes"],
  html: ["timecodes", "pageAudio"],
  csv: ["timecodes"],
  srt: SUBTITLES,
  vtt: SUBTITLES,
  ttml: SUBTITLES,
  stl: [...SUBTITLES, "start_timecode"],
  json: [],
  textgrid: [],
  ctm: [],
  stm: [],
  rttm: [],
  kaldi: ["kaldiAudio"],
} satisfies Record<string, Option[]>;
export type Format = keyof typeof OPTIONS;

export const GROUPS = {
  documents: ["docx", "txt", "html", "csv"],
  subtitles: ["srt", "vtt", "ttml", "stl"],
  research: ["json", "textgrid", "kaldi", "ctm", "stm", "rttm"],
} satisfies Record<string, Format[]>;

export const chosenFormat = preference<Format>("exportFormat", "docx");
export const choices = preference<Choices>("exportChoices", DEFAULTS);

export function optionsOf(format: Format): Option[] {
  const own: Option[] = OPTIONS[format];
  return own.includes("timecodes") && choices.value.timecodes ? [...own, "frame_rate", "start_timecode"] : own;
}

/** Saves what has just been typed first. Returns the server's notes on the file. */
export async function download(desk: Desk, format: Format): Promise<string[]> {
  await desk.autosave.now();
  if (desk.autosave.state.value !== "saved") throw new Error(t.unsaved);
  const given = optionsOf(format)
    .map((option) => [option.endsWith("Audio") ? "audio" : option, choices.value[option]])
    .filter(([, value]) => value !== "");
  const { data, response } = await api.GET("/api/recordings/{id}/export", {
    params: { path: { id: desk.id }, query: { format, ...Object.fromEntries(given) } },
    parseAs: "blob",
  });
  const header = (name: string) => decodeURIComponent(response.headers.get(name) ?? "");
  // A blob has our origin, so it must not keep the type of a page.
  const href = URL.createObjectURL(new Blob(data ? [data] : [], { type: "application/octet-stream" }));
  const name = header("Content-Disposition").replace(/^.*?''/, "");
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), RELEASE_MS);
  return header("X-Efir-Notes").split("\n").filter(Boolean);
}
