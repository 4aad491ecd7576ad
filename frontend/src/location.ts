/** The address bar, as state. */
import { signal } from "@preact/signals";

export const address = signal(new URL(location.href));

export function go(href: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", href);
  address.value = new URL(location.href);
}

/** The editor, opened at the word that starts at this time. */
export function wordLink(recording: number, seconds: number): string {
  return `/recordings/${recording}?t=${seconds}`;
}

/** Links to our own pages are followed without loading the document again. */
export function followLinks(): void {
  addEventListener("popstate", () => {
    address.value = new URL(location.href);
  });
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest?.("a");
    const isPlain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
    if (!link || !isPlain || link.target || link.origin !== location.origin || link.hash) return;
    if (/^\/(api|docs|static)\b/.test(link.pathname)) return;
    event.preventDefault();
    go(link.href);
    scrollTo(0, 0);
  });
}
