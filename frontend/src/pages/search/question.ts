/** The search that the address describes. */
import { chosen, parameter } from "../../ui/parameters";

export const FILTERS = ["speaker", "language", "channel", "programme", "since", "until", "exact"] as const;

export function question() {
  return {
    q: parameter("q") ?? "",
    speaker: parameter("speaker"),
    language: parameter("language"),
    channel: parameter("channel"),
    programme: parameter("programme"),
    since: parameter("since"),
    until: parameter("until"),
    exact: parameter("exact") === "true",
  };
}

export function order(): "relevance" | "newest" | "oldest" {
  return chosen("order", ["newest", "oldest"]) ?? "relevance";
}

export function tableLink(): string {
  const given = Object.entries({ ...question(), order: order() }).filter(([, value]) => value);
  return `/api/search.csv?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}
