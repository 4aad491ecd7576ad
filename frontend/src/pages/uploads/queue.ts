/** Files on their way to the server. The queue belongs to no page, so it runs on while the user moves about. */
import { computed, effect, type Signal, signal } from "@preact/signals";
import { ApiError, answer, api, credentials, readSession, type Schemas, session } from "../../api";
import { texts } from "../../texts";
import { toast } from "../../ui/toasts";
import { fileSize } from "./sizes";

const AT_ONCE = 3; // of a browser's six connections, the others are left to the pages
const t = texts(
  {
    tooLarge: (limit: string) => `The file is larger than this server’s limit of ${limit}`,
    skipped: (count: number) => `Files left out because they are not audio or video: ${count}`,
  },
  {
    tooLarge: (limit: string) => `Файл більший, ніж дозволяє сервер (${limit})`,
    skipped: (count: number) => `Пропущено файлів, що не є аудіо чи відео: ${count}`,
  },
);

export interface Upload {
  id: number;
  file: File;
  state: "waiting" | "sending" | "added" | "known" | "failed";
  sentBytes: Signal<number>;
  request: XMLHttpRequest;
  recording?: Schemas["Recording"];
  fault?: unknown;
}

export const uploads = signal<Upload[]>([]);
export const unfinished = computed(() => uploads.value.filter(isUnfinished));
/** Rises with each file that the server has taken. */
export const arrivals = signal(0);
let lastId = 0;
let limitBytes = 0;

export function isUnfinished({ state }: Upload): boolean {
  return state === "waiting" || state === "sending";
}

/** A file that the user chose is always tried; of those found in folders, only the media. */
export async function upload(chosen: File[], found: File[] = []): Promise<void> {
  const status = await answer(api.GET("/api/status"));
  limitBytes = status.upload_limit;
  const isMedia = ({ name }: File) =>
    !name.startsWith(".") && status.suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));
  const media = found.filter(isMedia);
  if (media.length < found.length) toast({ text: t.skipped(found.length - media.length) });
  const added = [...chosen, ...media].map(
    (file): Upload => ({ id: ++lastId, file, state: "waiting", sentBytes: signal(0), request: new XMLHttpRequest() }),
  );
  uploads.value = [...uploads.value, ...added];
}

/** Cancels those that are not finished. */
export function discard(gone: Upload[]): void {
  const ids = new Set(gone.map(({ id }) => id));
  uploads.value = uploads.value.filter(({ id }) => !ids.has(id));
  for (const { request } of gone) request.abort();
}

export function resend(one: Upload): void {
  one.sentBytes.value = 0;
  update(one, { state: "waiting", fault: undefined });
}

function update({ id }: Upload, changes: Partial<Upload>): void {
  uploads.value = uploads.peek().map((one) => (one.id === id ? { ...one, ...changes } : one));
}

// Unlike fetch, XMLHttpRequest tells how much has been sent.
function send(one: Upload): void {
  const { file, request } = one;
  request.open("POST", `/api/recordings?${new URLSearchParams({ name: file.name })}`);
  request.responseType = "json";
  const headers = { ...credentials(), "Content-Type": "application/octet-stream" };
  for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
  request.upload.onprogress = ({ loaded }) => {
    one.sentBytes.value = loaded;
  };
  request.onload = request.onerror = () => settle(one);
  request.send(file);
}

async function settle(one: Upload): Promise<void> {
  const { status, response } = one.request;
  if (status === 200 || status === 201) {
    update(one, { state: status === 200 ? "known" : "added", recording: response });
    arrivals.value++;
    return;
  }
  // A refusal that comes in mid-body looks like a broken connection, so the session is asked about.
  await readSession().catch(() => {});
  if (session.value) update(one, { state: "failed", fault: new ApiError(status, response?.detail) });
  else resend(one);
}

function advance(): void {
  while (session.value && uploads.value.filter(({ state }) => state === "sending").length < AT_ONCE) {
    const next = uploads.value.find(({ state }) => state === "waiting");
    if (!next) return;
    const fits = next.file.size <= limitBytes;
    update(next, fits ? { state: "sending" } : { state: "failed", fault: t.tooLarge(fileSize(limitBytes)) });
    if (fits) send(next);
  }
}

effect(() => {
  if (session.value && unfinished.value.length) queueMicrotask(advance);
});
addEventListener("beforeunload", (event) => unfinished.value.length && event.preventDefault());
