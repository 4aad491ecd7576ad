/** The server's names for periods, as stretches of time. All in UTC, since air times are taken as written. */
import { dateLocale } from "../../texts";

export const UNITS = ["day", "week", "month", "year"] as const;
export type Unit = (typeof UNITS)[number];

const DAY_MS = 86_400_000;

/** Milliseconds; the end is the next period's start. */
export interface Span {
  start: number;
  end: number;
}

/** From 2022-02-24, 2022-W08, 2022-02 or 2022. */
export function spanOf(name: string): Span {
  const [year = 0, part, day] = name.split(/-W?/).map(Number);
  if (part === undefined) return { start: Date.UTC(year, 0), end: Date.UTC(year + 1, 0) };
  if (day) return { start: Date.UTC(year, part - 1, day), end: Date.UTC(year, part - 1, day + 1) };
  if (!name.includes("W")) return { start: Date.UTC(year, part - 1), end: Date.UTC(year, part) };
  // The first ISO week is the one with 4 January.
  const firstMonday = 4 - ((new Date(Date.UTC(year, 0, 4)).getUTCDay() + 6) % 7);
  const start = Date.UTC(year, 0, firstMonday + 7 * (part - 1));
  return { start, end: start + 7 * DAY_MS };
}

export function datesOf({ start, end }: Span): { since: string; until: string } {
  const date = (time: number) => new Date(time).toISOString().slice(0, 10);
  return { since: date(start), until: date(end - DAY_MS) };
}

export function periodFormat(unit: Unit): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat(dateLocale(), {
    timeZone: "UTC",
    year: "numeric",
    month: unit === "year" ? undefined : "short",
    day: unit === "day" || unit === "week" ? "numeric" : undefined,
  });
}

/** At most so many periods, evenly apart, whether or not they have recordings. */
export function ticks({ start, end }: Span, unit: Unit, most: number): Span[] {
  const first = new Date(start);
  const nth = (count: number) =>
    unit === "day" || unit === "week"
      ? start + count * DAY_MS * (unit === "week" ? 7 : 1)
      : Date.UTC(first.getUTCFullYear(), first.getUTCMonth() + count * (unit === "year" ? 12 : 1));
  const all: Span[] = [];
  while (nth(all.length) < end) all.push({ start: nth(all.length), end: nth(all.length + 1) });
  const step = Math.ceil(all.length / most);
  return all.filter((_, index) => index % step === Math.floor((step - 1) / 2));
}
