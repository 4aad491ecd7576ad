import { type Signal, useComputed, useSignal } from "@preact/signals";
import { History, Keyboard, Link, Redo2, ScanSearch, Search, Undo2, Users } from "lucide-preact";
import { may } from "../api";
import { go, wordLink } from "../location";
import { clock, texts } from "../texts";
import { toast } from "../ui/toasts";
import { actions } from "./actions";
import type { Desk } from "./desk";
import { Shortcuts, shortcutTexts } from "./panels/Shortcuts";
import { isUnsure } from "./rows";
import { labelled } from "./shortcuts";

export type Side = "overview" | "history" | null;

const t = texts(
  {
    tools: "Editing",
    view: "View",
    written: "Written",
    spoken: "As spoken",
    unsure: "Unsure",
    link: "Link to the word at the cursor",
    copied: (time: string) => `The link to ${time} is copied.`,
    inAddress: (time: string) => `The address bar now has the link to ${time}.`,
    overview: "Speakers",
    history: "History",
  },
  {
    tools: "Редагування",
    view: "Вигляд",
    written: "Текст",
    spoken: "Як сказано",
    unsure: "Непевні",
    link: "Посилання на слово під курсором",
    copied: (time: string) => `Посилання на ${time} скопійовано.`,
    inAddress: (time: string) => `Посилання на ${time} — в адресному рядку.`,
    overview: "Мовці",
    history: "Історія",
  },
);

async function copyLink({ id, pane }: Desk) {
  const seconds = pane.cursorTime;
  go(wordLink(id, seconds), { replace: true });
  try {
    await navigator.clipboard.writeText(location.href); // missing over plain HTTP
    toast({ text: t.copied(clock(seconds)) });
  } catch {
    toast({ text: t.inAddress(clock(seconds)) });
  }
}

export function Toolbar({ desk, side }: { desk: Desk; side: Signal<Side> }) {
  const showsKeys = useSignal(false);
  const unsure = useComputed(() =>
    desk.sync.stored.value.rows.reduce((sum, row) => sum + row.pieces.filter(isUnsure).length, 0),
  );
  const isSpoken = desk.spoken.value !== null;
  return (
    <section class="toolbar" aria-label={t.tools}>
      <fieldset class="views" aria-label={t.view}>
        {[false, true].map((spoken) => (
          <button
            key={spoken}
            type="button"
            class="quiet"
            aria-pressed={spoken === isSpoken}
            onClick={() => desk.showSpoken(spoken)}
          >
            {spoken ? t.spoken : t.written}
          </button>
        ))}
      </fieldset>
      {may("editor") &&
        (
          [
            ["undo", Undo2],
            ["redo", Redo2],
          ] as const
        ).map(([name, Icon]) => (
          <button
            key={name}
            type="button"
            class="icon"
            disabled={isSpoken}
            {...labelled(name)}
            onClick={() => actions[name](desk)}
          >
            <Icon />
          </button>
        ))}
      <button type="button" class="icon" {...labelled("find")} onClick={() => actions.find(desk)}>
        <Search />
      </button>
      <button type="button" class="icon" aria-label={t.link} title={t.link} onClick={() => copyLink(desk)}>
        <Link />
      </button>
      <button type="button" class="quiet" title={labelled("nextUnsure").title} onClick={() => actions.nextUnsure(desk)}>
        <ScanSearch />
        {t.unsure} <span class="badge warn">{unsure}</span>
      </button>
      <span class="spring" />
      {(
        [
          ["overview", Users],
          ["history", History],
        ] as const
      ).map(([name, Icon]) => (
        <button
          key={name}
          type="button"
          class="quiet"
          aria-pressed={side.value === name}
          onClick={() => (side.value = side.value === name ? null : name)}
        >
          <Icon />
          {t[name]}
        </button>
      ))}
      <button
        type="button"
        class="icon"
        aria-label={shortcutTexts.title}
        title={shortcutTexts.title}
        onClick={() => (showsKeys.value = true)}
      >
        <Keyboard />
      </button>
      {showsKeys.value && <Shortcuts onClose={() => (showsKeys.value = false)} />}
    </section>
  );
}
