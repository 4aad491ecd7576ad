/** What the pages have in common: a heading, and the states of having nothing to show. */
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { texts } from "../texts";
import type { Loaded } from "./loading";
import { reasonOf } from "./reasons";
import "./Page.css";

const t = texts({ loading: "Loading…", retry: "Try again" }, { loading: "Завантаження…", retry: "Повторити" });

interface PageProps {
  title: string;
  about: string;
  /** What the tab's title names before the page. */
  subject?: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, about, subject, actions, children }: PageProps) {
  useEffect(() => {
    document.title = [subject, title, "Efir"].filter(Boolean).join(" · ");
  }, [subject, title]);
  return (
    <div class="view">
      <div class="view-head">
        <div>
          <h1>{title}</h1>
          <p class="muted">{about}</p>
        </div>
        {actions}
      </div>
      {children}
    </div>
  );
}

export function Blank(props: { icon: LucideIcon; title: string; text?: string; children?: ComponentChildren }) {
  return (
    <div class="blank-state">
      <props.icon />
      <h2>{props.title}</h2>
      {props.text && <p class="muted">{props.text}</p>}
      {props.children}
    </div>
  );
}

export function Fault({ error, retry }: { error: unknown; retry?: () => void }) {
  if (!error) return null;
  return (
    <div class="callout bad" role="alert">
      <CircleAlert />
      <span>{reasonOf(error)}</span>
      {retry && (
        <button type="button" onClick={retry}>
          {t.retry}
        </button>
      )}
    </div>
  );
}

/** A fault, a spinner or the data. */
export function Awaited<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }) {
  const { data, fault, isStale, reload } = loaded;
  return (
    <div class="awaited" aria-busy={isStale}>
      <Fault error={fault} retry={reload} />
      {data !== undefined
        ? children(data)
        : !fault && <LoaderCircle class="spinning" role="img" aria-label={t.loading} />}
    </div>
  );
}
