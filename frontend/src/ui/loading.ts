/** Data from the server, for a component. */
import { useEffect, useState } from "preact/hooks";
import { session } from "../api";

export interface Loaded<T> {
  /** Kept while its successor loads, so that a list does not flash. */
  data?: T;
  fault?: unknown;
  /** What is here, if anything, answers earlier inputs. */
  isStale: boolean;
  reload: () => void;
}

/** Loads when the inputs change and after a login; with `pollMs`, also again and again while the tab is seen. */
export function useLoaded<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown,
  pollMs?: (data?: T) => number,
): Loaded<T> {
  const key = JSON.stringify([inputs]);
  const [state, setState] = useState<{ key?: string; data?: T; fault?: unknown }>({});
  const [round, setRound] = useState(0);
  const isLoggedIn = Boolean(session.value);
  const reload = () => setRound((last) => last + 1);

  useEffect(() => {
    if (!isLoggedIn) return;
    const request = new AbortController();
    const { signal } = request;
    let timer: number | undefined;
    const poll = () => (document.hidden ? document.addEventListener("visibilitychange", reload, { signal }) : reload());
    function settle(data?: T, fault?: unknown) {
      if (signal.aborted) return;
      setState((last) => ({ key, fault, data: fault && last.key === key ? last.data : data }));
      if (pollMs) timer = window.setTimeout(poll, pollMs(data));
    }
    load(signal).then(settle, (fault) => settle(undefined, fault));
    return () => {
      request.abort();
      clearTimeout(timer);
    };
  }, [key, round, isLoggedIn]);

  return { data: state.data, fault: state.key === key ? state.fault : undefined, isStale: state.key !== key, reload };
}
