import { AudioLines, LoaderCircle, SearchX } from "lucide-preact";
import { answer, api, may, type Schemas } from "../../api";
import { REVIEWS, reviewNames } from "../../review";
import { counted, texts } from "../../texts";
import { ChoiceFilter, TextFilter } from "../../ui/fields";
import { useLoaded } from "../../ui/loading";
import { Awaited, Blank, Fault, Page } from "../../ui/Page";
import { Pager, pageRange, sliceOf } from "../../ui/Pager";
import { chosen, cleared, parameter, setParameters } from "../../ui/parameters";
import { reasonOf } from "../../ui/reasons";
import { toastFault } from "../../ui/toasts";
import { FacetFilters, useFacets } from "../catalogue";
import { PickButton } from "../uploads/PickButton";
import { arrivals } from "../uploads/queue";
import { UploadList } from "../uploads/UploadList";
import { RecordingTable, sorting } from "./RecordingTable";
import { isUnderWay, percent, retry, STATES, stateNames } from "./Standing";
import "./archive.css";

const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 15_000;
const FILTERS = ["q", "state", "review", "channel", "programme"];
const t = texts(
  {
    title: "Archive",
    about: "Your recordings and their transcripts.",
    filter: "Filter by title, file, channel or programme",
    state: "State",
    anyState: "Any state",
    review: "Review",
    anyReview: "Any review",
    clear: "Clear filters",
    none: "No recordings match",
    empty: "The archive is empty",
    invitation:
      "Drop audio or video files anywhere on this page. Efir transcribes them on this server, and sends them nowhere else.",
    awaited: "Recordings will appear here when an editor uploads them.",
    loading: "Preparing the speech models. This happens only once.",
    stopped: "Transcription has stopped.",
    count: (count: number) => counted(count, "recording", "recordings"),
  },
  {
    title: "Архів",
    about: "Ваші записи та їхні розшифровки.",
    filter: "Назва, файл, канал або програма",
    state: "Стан",
    anyState: "Будь-який стан",
    review: "Вичитка",
    anyReview: "Будь-яка вичитка",
    clear: "Скинути фільтри",
    none: "Таких записів немає",
    empty: "Архів порожній",
    invitation:
      "Перетягніть аудіо- чи відеофайли на цю сторінку. Efir розшифрує їх на цьому сервері й нікуди не надсилатиме.",
    awaited: "Записи з’являться тут, коли редактор їх додасть.",
    loading: "Готуємо моделі розпізнавання. Це потрібно лише раз.",
    stopped: "Розшифрування зупинилося.",
    count: (count: number) => counted(count, "запис", "записи", "записів"),
  },
);

function useShelf() {
  const query = {
    q: parameter("q"),
    state: chosen("state", STATES),
    review: chosen("review", REVIEWS),
    channel: parameter("channel"),
    programme: parameter("programme"),
    ...sorting(),
    ...pageRange(),
  };
  async function load(signal: AbortSignal) {
    const [slice, status] = await Promise.all([
      sliceOf(api.GET("/api/recordings", { params: { query }, signal })),
      answer(api.GET("/api/status", { signal })),
    ]);
    return { slice, status, isFiltered: FILTERS.some(parameter) };
  }
  return useLoaded(load, [query, arrivals.value], (data) =>
    data && (data.status.loading !== null || data.slice.items.some(isUnderWay)) ? BUSY_POLL_MS : IDLE_POLL_MS,
  );
}

async function restart(): Promise<void> {
  const [queued] = await answer(api.GET("/api/recordings", { params: { query: { state: "queued", limit: 1 } } }));
  if (queued) await retry(queued);
}

export function ArchivePage() {
  const shelf = useShelf();
  const facets = useFacets();
  const { slice, status, isFiltered } = shelf.data ?? {};
  const isEmpty = slice?.total === 0 && !isFiltered;
  function reload() {
    shelf.reload();
    facets.reload();
  }
  const pickers = may("editor") && (
    <>
      <PickButton isFolder />
      <PickButton />
    </>
  );
  return (
    <Page title={t.title} about={t.about} actions={pickers}>
      {status && <ServerNotices status={status} onChange={reload} />}
      <UploadList />
      {!isEmpty && <Filters facets={facets.data} />}
      <span class="unseen" role="status">
        {slice && t.count(slice.total ?? 0)}
      </span>
      <Awaited loaded={shelf}>
        {({ slice }) => (
          <>
            {isEmpty ? (
              <div class="card drop-hint">
                <Blank icon={AudioLines} title={t.empty} text={may("editor") ? t.invitation : t.awaited}>
                  {may("editor") && <PickButton />}
                </Blank>
              </div>
            ) : slice.total ? (
              <RecordingTable recordings={slice.items} facets={facets.data} onChange={reload} />
            ) : (
              <Blank icon={SearchX} title={t.none} />
            )}
            <Pager slice={slice} />
          </>
        )}
      </Awaited>
    </Page>
  );
}

function Filters({ facets }: { facets?: Schemas["Facets"] }) {
  return (
    <search class="filter-bar shelf-filters">
      <TextFilter label={t.filter} />
      <ChoiceFilter
        name="state"
        label={t.state}
        any={t.anyState}
        options={STATES.map((one) => [one, stateNames[one]])}
      />
      <ChoiceFilter
        name="review"
        label={t.review}
        any={t.anyReview}
        options={REVIEWS.map((one) => [one, reviewNames[one]])}
      />
      <FacetFilters facets={facets} />
      {FILTERS.some(parameter) && (
        <button type="button" class="quiet" onClick={() => setParameters(cleared(FILTERS))}>
          {t.clear}
        </button>
      )}
    </search>
  );
}

function ServerNotices({ status: { loading, fault }, onChange }: { status: Schemas["Status"]; onChange: () => void }) {
  return (
    <>
      <Fault
        error={fault && `${t.stopped} ${reasonOf(fault)}`}
        retry={may("editor") ? () => restart().then(onChange, toastFault) : undefined}
      />
      {loading !== null && (
        <div class="callout">
          <LoaderCircle class="spinning" />
          <span role="status">{t.loading}</span>
          {percent(loading)}
        </div>
      )}
    </>
  );
}
