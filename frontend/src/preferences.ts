/** What this browser remembers of its user's choices. */
import { effect, type Signal, signal } from "@preact/signals";

export function preference<T>(name: string, initial: T): Signal<T> {
  const value = signal<T>(JSON.parse(localStorage.getItem(`efir.${name}`) ?? "null") ?? initial);
  let isFirst = true;
  effect(() => {
    const text = JSON.stringify(value.value);
    if (!isFirst) localStorage.setItem(`efir.${name}`, text);
    isFirst = false;
  });
  return value;
}

export const language = preference<"uk" | "en">(
  "language",
  navigator.languages.some((tag) => /^(uk|ru)/.test(tag)) ? "uk" : "en",
);
export const theme = preference<"system" | "light" | "dark">("theme", "system");
/** Whom the history names, on a server without accounts. */
export const author = preference("author", "");
