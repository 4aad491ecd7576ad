/** Long lists, a page at a time. */
import { ChevronLeft, ChevronRight } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { language } from "../preferences";
import { texts } from "../texts";
import { parameter, setParameters } from "./parameters";

const SIZE = 50;
const t = texts(
  { pages: "Pages", of: "of", previous: "Previous", next: "Next" },
  { pages: "Сторінки", of: "із", previous: "Назад", next: "Далі" },
);

export interface Slice<T> {
  items: T[];
  offset: number;
  hasMore: boolean;
  /** A search does not count its hits. */
  total?: number;
}

/** The part of a list that the address asks for. */
export function pageRange(): { limit: number; offset: number } {
  const page = Math.max(1, Number.parseInt(parameter("page") ?? "", 10) || 1);
  return { limit: SIZE, offset: (page - 1) * SIZE };
}

export async function sliceOf<T>(call: Promise<{ data?: T[]; response: Response }>): Promise<Slice<T>> {
  const { data: items = [], response } = await call;
  const offset = Number(new URL(response.url).searchParams.get("offset"));
  const count = response.headers.get("X-Total-Count");
  if (count === null) return { items, offset, hasMore: response.headers.get("X-Has-More") === "true" };
  return { items, offset, total: Number(count), hasMore: offset + items.length < Number(count) };
}

/** For a list that the server gives whole. */
export function sliced<T>(all: T[]): Slice<T> {
  const { limit, offset } = pageRange();
  return { items: all.slice(offset, offset + limit), offset, total: all.length, hasMore: offset + limit < all.length };
}

function turnTo(page: number, replace = false): void {
  setParameters({ page: page > 1 ? String(page) : undefined }, { replace });
  scrollTo(0, 0);
}

export function Pager({ slice: { items, offset, total, hasMore } }: { slice: Slice<unknown> }) {
  const isPastEnd = offset > 0 && !items.length;
  useEffect(() => {
    if (isPastEnd) turnTo(Math.ceil((total ?? 0) / SIZE), true);
  }, [isPastEnd, total]);
  if (isPastEnd || !(offset || hasMore)) return null;
  const page = offset / SIZE + 1;
  const shown = (count: number) => count.toLocaleString(language.value);
  return (
    <nav class="pager" aria-label={t.pages}>
      <span class="muted" aria-live="polite">
        {shown(offset + 1)}–{shown(offset + items.length)} {total !== undefined && `${t.of} ${shown(total)}`}
      </span>
      <button type="button" disabled={!offset} onClick={() => turnTo(page - 1)}>
        <ChevronLeft /> {t.previous}
      </button>
      <button type="button" disabled={!hasMore} onClick={() => turnTo(page + 1)}>
        {t.next} <ChevronRight />
      </button>
    </nav>
  );
}
