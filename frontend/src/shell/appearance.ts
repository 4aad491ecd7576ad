/** Puts the chosen language and theme on the document. */
import { effect, signal } from "@preact/signals";
import { language, theme } from "../preferences";

export function followPreferences(): void {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const isSystemDark = signal(dark.matches);
  dark.addEventListener("change", () => {
    isSystemDark.value = dark.matches;
  });
  effect(() => {
    const root = document.documentElement;
    root.lang = language.value;
    root.dataset.theme = theme.value !== "system" ? theme.value : isSystemDark.value ? "dark" : "light";
  });
}
