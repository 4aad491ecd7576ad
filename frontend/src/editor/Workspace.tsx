/** The editor's layout, once a recording is open. */
import { EditorView } from "@codemirror/view";
import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Schemas } from "../api";
import { address } from "../location";
import { actions } from "./actions";
import type { Desk } from "./desk";
import { Heading } from "./Heading";
import { Conflicts } from "./panels/Conflicts";
import { History } from "./panels/History";
import { LexiconOffer } from "./panels/LexiconOffer";
import { NameDialog } from "./panels/NameDialog";
import { Overview } from "./panels/Overview";
import { Stranded } from "./panels/Stranded";
import { TurnMenu } from "./panels/TurnMenu";
import { Transport } from "./player/Transport";
import { Video } from "./player/Video";
import { actionOf } from "./shortcuts";
import { type Side, Toolbar } from "./Toolbar";
import "./editor.css";
import "./panels/panels.css";

const KEEPING_FOCUS = ".toolbar > button, .views, .transport button, .timeline, .middle > aside button";
const WIDE = "(min-width: 64rem)";

/** Both views open at the same turn. */
function Sheet({ desk }: { desk: Desk }) {
  const holder = useRef<HTMLDivElement>(null);
  const topLine = useRef(1);
  const { view } = desk.pane;
  useLayoutEffect(() => {
    const { doc } = view.state;
    const remember = () => {
      topLine.current = view.state.doc.lineAt(view.lineBlockAtHeight(view.scrollDOM.scrollTop + 16).from).number;
    };
    holder.current?.replaceChildren(view.dom);
    view.focus();
    view.dispatch({
      effects: EditorView.scrollIntoView(doc.line(Math.min(topLine.current, doc.lines)).from, {
        y: "start",
        yMargin: 32,
      }),
    });
    view.scrollDOM.addEventListener("scroll", remember);
    return () => view.scrollDOM.removeEventListener("scroll", remember);
  }, [view]);
  return <div class="sheet" ref={holder} />;
}

export function Workspace({ desk, recording }: { desk: Desk; recording: Schemas["Recording"] }) {
  const side = useSignal<Side>(matchMedia(WIDE).matches ? "overview" : null);
  const naming = useSignal<string | null>(null);
  const onName = (label: string) => (naming.value = label);
  const linked = address.value.searchParams.get("t");

  useLayoutEffect(() => {
    const seconds = Number(linked ?? localStorage.getItem(`efir.place.${desk.id}`));
    if (seconds > 0) desk.goTo(seconds);
    desk.pane.view.focus();
  }, [linked]);

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      const action = actionOf(event);
      if (!action || event.defaultPrevented || document.querySelector("dialog:modal")) return;
      const hasOwnUndo = (event.target as Element).matches("input:not([type=checkbox]), .cm-content");
      if (hasOwnUndo && (action === "undo" || action === "redo")) return;
      event.preventDefault();
      actions[action](desk);
    }
    const left = new AbortController();
    const keepPlace = () => localStorage.setItem(`efir.place.${desk.id}`, String(desk.player.time.peek()));
    addEventListener("keydown", onKey, { capture: true, signal: left.signal });
    addEventListener("pagehide", keepPlace, left);
    // A click on these leaves the cursor in the text.
    addEventListener(
      "mousedown",
      (event) => (event.target as Element).closest(KEEPING_FOCUS) && event.preventDefault(),
      left,
    );
    return () => {
      left.abort();
      keepPlace();
    };
  }, []);

  return (
    <div class="workspace">
      <Heading desk={desk} recording={recording} />
      <Toolbar desk={desk} side={side} />
      <Conflicts desk={desk} />
      <div class="middle">
        <Sheet desk={desk} />
        <aside data-side={side.value ?? "none"}>
          {desk.start.draft.video && <Video id={desk.id} player={desk.player} />}
          {side.value === "overview" && <Overview desk={desk} onName={onName} />}
          {side.value === "history" && <History desk={desk} />}
        </aside>
      </div>
      <Transport desk={desk} />
      {desk.turnMenu.value && <TurnMenu desk={desk} at={desk.turnMenu.value} onName={onName} />}
      {naming.value && <NameDialog desk={desk} label={naming.value} onClose={() => (naming.value = null)} />}
      <LexiconOffer desk={desk} />
      {desk.start.stranded && <Stranded {...desk.start.stranded} />}
    </div>
  );
}
