/** How the pages name recordings, and filter them by the catalogue. */
import { answer, api, type Schemas } from "../api";
import { airTime, texts } from "../texts";
import { ChoiceFilter } from "../ui/fields";
import { useLoaded } from "../ui/loading";
import { parameter } from "../ui/parameters";

const FACETS = ["channel", "programme"] as const;

export const factNames = texts(
  { title: "Title", channel: "Channel", programme: "Programme", air_time: "Air time" },
  { title: "Назва", channel: "Канал", programme: "Програма", air_time: "Час ефіру" },
);
const anyNames = texts(
  { channel: "All channels", programme: "All programmes" },
  { channel: "Усі канали", programme: "Усі програми" },
);

type Described = Pick<Schemas["Recording"], "name" | "title" | "channel" | "programme" | "air_time">;

export function titleOf(recording: Described): string {
  return recording.title ?? recording.name;
}

export function factsOf({ channel, programme, air_time }: Described): string {
  return [channel, programme, air_time && airTime(air_time)].filter(Boolean).join(" · ");
}

export function useFacets() {
  return useLoaded((signal) => answer(api.GET("/api/facets", { signal })), null);
}

/** A filter with nothing to choose from is left out. */
export function FacetFilters({ facets }: { facets?: Schemas["Facets"] }) {
  return FACETS.filter((name) => facets?.[name].length || parameter(name)).map((name) => (
    <ChoiceFilter
      key={name}
      name={name}
      label={factNames[name]}
      any={anyNames[name]}
      options={facets?.[name].map((value) => [value, value]) ?? []}
    />
  ));
}
