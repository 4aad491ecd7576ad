/** How a recording stands: with the machine until it is transcribed, and then with its reviewers. */
import { RotateCw } from "lucide-preact";
import { api, may, type Schemas } from "../../api";
import { REVIEWS, reviewNames } from "../../review";
import { texts } from "../../texts";
import { toastFault } from "../../ui/toasts";
import { titleOf } from "../catalogue";

type Recording = Schemas["Recording"];

export const STATES = ["queued", "running", "done", "failed"] as const;
const REVIEW_TONES = { unreviewed: "", in_review: "warn", reviewed: "good" };

export const stateNames = texts(
  { queued: "Queued", running: "Transcribing", done: "Transcribed", failed: "Failed" },
  { queued: "У черзі", running: "Розшифровується", done: "Розшифровано", failed: "Помилка" },
);
const t = texts({ retry: "Retry", review: "Review of" }, { retry: "Повторити", review: "Вичитка:" });

export function isUnderWay({ state }: Recording): boolean {
  return state === "queued" || state === "running";
}

export function percent(share: number): string {
  return `${Math.floor(share * 100)}%`;
}

export function retry({ id }: Recording): Promise<unknown> {
  return api.POST("/api/recordings/{id}/retry", { params: { path: { id } } });
}

export function Standing({ recording, onChange }: { recording: Recording; onChange: () => void }) {
  const { id, state } = recording;
  if (state === "queued") return <span class="badge busy">{stateNames.queued}</span>;
  if (state === "running") {
    const progress = recording.progress ?? 0;
    return (
      <label class="transcribing">
        {stateNames.running} <span>{percent(progress)}</span>
        <progress class="gauge" value={progress} />
      </label>
    );
  }
  if (state === "failed") {
    return (
      <div class="failed-standing">
        <span class="badge bad">{stateNames.failed}</span>
        {may("editor") && (
          <button type="button" class="quiet" onClick={() => retry(recording).then(onChange, toastFault)}>
            <RotateCw /> {t.retry}
          </button>
        )}
      </div>
    );
  }
  const review = recording.review ?? "unreviewed";
  const look = `badge ${REVIEW_TONES[review]}`;
  if (!may("editor")) return <span class={look}>{reviewNames[review]}</span>;
  function mark(index: number) {
    const body = { review: REVIEWS[index] };
    api
      .PATCH("/api/recordings/{id}", { params: { path: { id } }, body })
      .catch(toastFault)
      .then(onChange);
  }
  return (
    <select
      class={look}
      aria-label={`${t.review} ${titleOf(recording)}`}
      value={review}
      onChange={(event) => mark(event.currentTarget.selectedIndex)}
    >
      {REVIEWS.map((one) => (
        <option key={one} value={one}>
          {reviewNames[one]}
        </option>
      ))}
    </select>
  );
}
