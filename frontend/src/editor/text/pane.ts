/** One view of the text, written or spoken, tied to the player. */
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, placeholder, tooltips } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { texts } from "../../texts";
import type { Player } from "../player/player";
import type { Row } from "../rows";
import { rowsFrom } from "./field";
import { finding, findingPhrases } from "./finding";
import { heard, marks, setHeard, surroundings } from "./marks";
import { spokenAt, timeAt } from "./places";
import "./pane.css";

const LINGER_S = 1; // a word stays lit this long into a pause
const EARLY_S = 0.005; // browsers round the time that they seek to
const TYPING_MS = 3000; // the text does not scroll away from under someone who is typing
const OWN_SCROLL_MS = 500;
const EDGE_PX = 24;
const t = texts(
  { transcript: "Transcript", empty: "No words were heard. You can type them here." },
  { transcript: "Текст запису", empty: "Слів не почуто. Їх можна набрати тут." },
);

interface Options {
  rows: readonly Row[];
  player: Player;
  /** Its signals are followed. */
  around: () => Parameters<typeof surroundings.of>[0];
  onSpeakerClick: (at: DOMRect) => void;
  extensions: Extension;
}

export class Pane {
  readonly view: EditorView;
  private readonly stops: (() => void)[];
  private typedAt = -Infinity;
  private scrolledAt = -Infinity;
  private litAt = 0;
  private isAway = false;

  constructor(private readonly options: Options) {
    const { doc, extension } = rowsFrom(options.rows);
    const changing = new Compartment();
    const extensions = [
      extension,
      options.extensions,
      finding,
      marks,
      heard,
      changing.of([]),
      EditorView.lineWrapping,
      tooltips({ tooltipSpace: (view) => view.scrollDOM.getBoundingClientRect() }),
      EditorView.cspNonce.of(document.querySelector<HTMLElement>("[nonce]")?.nonce ?? ""),
      EditorView.domEventHandlers({ click: (event) => this.click(event), mousedown: (event) => this.press(event) }),
      EditorView.updateListener.of(({ transactions }) => {
        if (transactions.some((one) => one.isUserEvent("input") || one.isUserEvent("delete")))
          this.typedAt = performance.now();
      }),
    ];
    this.view = new EditorView({ state: EditorState.create({ doc, extensions }) });
    this.view.scrollDOM.addEventListener("scroll", () => {
      this.isAway ||= performance.now() - Math.max(this.scrolledAt, this.typedAt) > OWN_SCROLL_MS;
    });
    this.stops = [
      options.player.isPlaying.subscribe(() => (this.isAway = false)),
      effect(() => {
        const label = EditorView.contentAttributes.of({ "aria-label": t.transcript });
        const effects = changing.reconfigure([
          surroundings.of(options.around()),
          findingPhrases(),
          label,
          placeholder(t.empty),
        ]);
        untracked(() => this.view.dispatch({ effects }));
      }),
      effect(() => {
        const seconds = options.player.time.value;
        untracked(() => this.light(seconds));
      }),
    ];
  }

  get cursorTime(): number {
    return timeAt(this.view.state, this.view.state.selection.main.head) ?? 0;
  }

  /** Puts the cursor at the word that is said then. */
  reveal(seconds: number, { scrolls = true } = {}): void {
    const anchor = spokenAt(this.view.state, seconds + EARLY_S)?.from ?? 0;
    this.view.dispatch({
      selection: { anchor },
      effects: scrolls ? EditorView.scrollIntoView(anchor, { y: "center" }) : [],
    });
  }

  destroy(): void {
    for (const stop of this.stops) stop();
    this.view.destroy();
  }

  private light(seconds: number): void {
    const { view } = this;
    const found = spokenAt(view.state, seconds + EARLY_S);
    const place = found && seconds < (found.piece.word?.end ?? 0) + LINGER_S ? found : null;
    const lit = view.state.field(heard).iter();
    if (lit.value ? lit.from === place?.from && lit.to === place.to : !place) return;
    const follows = place && this.mustScroll(place.from, seconds);
    const scroll = follows ? [EditorView.scrollIntoView(place.from, { y: "start", yMargin: 80 })] : [];
    view.dispatch({ effects: [setHeard.of(place), ...scroll] });
  }

  /** Someone who has scrolled elsewhere is left there, until they seek or the spoken word comes into view. */
  private mustScroll(at: number, seconds: number): boolean {
    const { view } = this;
    const [box, word] = [view.scrollDOM.getBoundingClientRect(), view.coordsAtPos(at)];
    const isInView = !!word && word.top >= box.top && word.bottom <= box.bottom - EDGE_PX;
    if (isInView || seconds < this.litAt) this.isAway = false;
    this.litAt = seconds;
    const isTyping = performance.now() - this.typedAt < TYPING_MS;
    if (isInView || this.isAway || isTyping || !this.options.player.isPlaying.peek()) return false;
    this.scrolledAt = performance.now();
    return true;
  }

  /** The speaker's name is drawn in the line's left padding. */
  private margin({ target, clientX }: MouseEvent): HTMLElement | null {
    const isLine = target instanceof HTMLElement && target.matches(".turn");
    return isLine &&
      clientX < target.getBoundingClientRect().left + Number.parseFloat(getComputedStyle(target).paddingLeft) - 16
      ? target
      : null;
  }

  private press(event: MouseEvent): boolean {
    const line = this.margin(event);
    if (line) this.view.dispatch({ selection: { anchor: this.view.posAtDOM(line) } });
    return !!line;
  }

  private click(event: MouseEvent): void {
    const { view, options } = this;
    const line = this.margin(event)?.getBoundingClientRect();
    const omission = (event.target as HTMLElement).dataset.start;
    if (line && event.clientY < line.top + 36 && !view.state.readOnly) {
      options.onSpeakerClick(new DOMRect(line.left, line.top, 0, 36));
    } else if (omission || (event.detail <= 1 && view.state.selection.main.empty)) {
      const seconds = omission ? Number(omission) : this.cursorTime;
      options.player.hear(seconds);
    }
  }
}
