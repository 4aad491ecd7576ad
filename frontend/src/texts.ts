/** Each module keeps its own wording, in both languages. */
import { language } from "./preferences";

/** Reading a text makes the component follow the chosen language. */
export function texts<T extends object>(en: T, uk: NoInfer<T>): T {
  return new Proxy(en, { get: (_, key) => (language.value === "uk" ? uk : en)[key as keyof T] });
}

/** A number with its noun: the forms for one and for many, and in Ukrainian the one for two to four between them. */
export function counted(count: number, ...forms: [string, string] | [string, string, string]): string {
  const rule = new Intl.PluralRules(language.value).select(count);
  return `${count.toLocaleString(language.value)} ${forms.at(rule === "one" ? 0 : rule === "few" ? 1 : -1)}`;
}

/** 4:05, or 1:04:05. */
export function clock(seconds: number): string {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (part: number) => String(part).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** In English too, the day comes first and the clock has 24 hours. */
export const dateLocale = () => (language.value === "uk" ? "uk" : "en-GB");

/** An air time as it was written, whatever this browser's time zone. */
export function airTime(written: string): string {
  const day = new Date(`${written.slice(0, 10)}T00:00Z`);
  const date = day.toLocaleDateString(dateLocale(), {
    dateStyle: "medium",
    timeZone: "UTC",
  });
  return written.length >= 16 ? `${date}, ${written.slice(11, 16)}` : date;
}

/** Those of the speech. */
export const LANGUAGES = ["uk", "ru", "en"];

export function languageName(code: string): string {
  return new Intl.DisplayNames(language.value, { type: "language" }).of(code) ?? code;
}
