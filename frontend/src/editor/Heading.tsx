/** What the recording is, and how its text stands. */
import { useSignal } from "@preact/signals";
import { api, may, type Schemas } from "../api";
import { factsOf, titleOf } from "../pages/catalogue";
import { REVIEWS, reviewNames } from "../review";
import { texts } from "../texts";
import { toastFault } from "../ui/toasts";
import type { Desk } from "./desk";
import { ExportButton } from "./panels/ExportDialog";
import { SaveState } from "./panels/SaveState";

const t = texts({ review: "Review state" }, { review: "Стан вичитки" });

export function Heading({ desk, recording }: { desk: Desk; recording: Schemas["Recording"] }) {
  const { id, title, name } = recording;
  const chosen = useSignal(recording.review === "unreviewed" && !recording.edited ? null : recording.review);
  const review = chosen.value ?? (desk.sync.stored.value.version.revision ? "in_review" : "unreviewed");

  function choose(wanted: typeof review) {
    const before = chosen.value;
    chosen.value = wanted;
    api.PATCH("/api/recordings/{id}", { params: { path: { id } }, body: { review: wanted } }).catch((error) => {
      chosen.value = before;
      toastFault(error);
    });
  }

  return (
    <header class="heading">
      <div class="facts">
        <h1 title={titleOf(recording)}>{titleOf(recording)}</h1>
        <span class="muted">{[factsOf(recording), title && name].filter(Boolean).join(" · ")}</span>
      </div>
      <SaveState autosave={desk.autosave} />
      <select
        aria-label={t.review}
        disabled={!may("editor")}
        value={review}
        onChange={(event) => choose(event.currentTarget.value as typeof review)}
      >
        {REVIEWS.map((one) => (
          <option key={one} value={one}>
            {reviewNames[one]}
          </option>
        ))}
      </select>
      <ExportButton desk={desk} />
    </header>
  );
}
