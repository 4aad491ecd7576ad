/** The speakers, what was missed, and what the marks in the text mean. */
import { Pencil } from "lucide-preact";
import { may } from "../../api";
import { colourOf, nameOf } from "../../speakers";
import { clock, texts } from "../../texts";
import { toastFault } from "../../ui/toasts";
import type { Desk } from "../desk";
import { hasPlace, omissionNames } from "../omissions";
import { endOf, type Row, startOf } from "../rows";
import { nameSpeaker } from "./NameDialog";

const t = texts(
  {
    speakers: "Speakers",
    next: "Go to this speaker’s next turn",
    name: "Name",
    maybe: "Maybe",
    yes: "Yes",
    no: "No",
    missed: "Not in the text",
    marks: "Marks",
    unsure: "unsure",
    doubtful: "very unsure",
    ru: "Russian",
    en: "English",
  },
  {
    speakers: "Мовці",
    next: "До наступної репліки цього мовця",
    name: "Назвати",
    maybe: "Можливо,",
    yes: "Так",
    no: "Ні",
    missed: "Немає в тексті",
    marks: "Позначки",
    unsure: "непевне",
    doubtful: "дуже непевне",
    ru: "російська",
    en: "англійська",
  },
);

interface Props {
  desk: Desk;
  onName: (label: string) => void;
}

function Speaker({ desk, onName, label, rows }: Props & { label: string; rows: Row[] }) {
  const speakers = desk.sync.speakers.value;
  const suggested = speakers.find((one) => one.label === label && one.naming === "suggested")?.name;
  const starts = rows.map((row) => startOf(row) ?? 0);
  const talk = rows.reduce((sum, row) => sum + (endOf(row) ?? 0) - (startOf(row) ?? 0), 0);
  const toNext = () => desk.goTo(starts.find((start) => start > desk.player.time.peek() + 0.01) ?? starts[0] ?? 0);
  return (
    <li>
      <button type="button" class="quiet entry" title={t.next} onClick={toNext}>
        <span class={`dot voice-${colourOf(label)}`} />
        <span class="label">{nameOf(label, speakers)}</span>
        <span class="muted">{clock(talk)}</span>
      </button>
      {may("editor") && (
        <button
          type="button"
          class="icon"
          aria-label={`${t.name}: ${nameOf(label, speakers)}`}
          onClick={() => onName(label)}
        >
          <Pencil />
        </button>
      )}
      {suggested && may("editor") && (
        <div class="suggestion">
          <span>
            {t.maybe} {suggested}?
          </span>
          {[suggested, null].map((name) => (
            <button key={name} type="button" onClick={() => nameSpeaker(desk, label, name).catch(toastFault)}>
              {name ? t.yes : t.no}
            </button>
          ))}
        </div>
      )}
    </li>
  );
}

export function Overview({ desk, onName }: Props) {
  return (
    <>
      <h2>{t.speakers}</h2>
      <ul class="entries">
        {[...Map.groupBy(desk.sync.stored.value.rows, (row) => row.speaker)].map(([label, rows]) => (
          <Speaker key={label} {...{ desk, onName, label, rows }} />
        ))}
      </ul>
      {desk.missed.length > 0 && <h2>{t.missed}</h2>}
      <ul class="entries">
        {desk.missed.map((one) => (
          <li key={`${one.kind} ${one.start} ${one.detail}`}>
            <button type="button" class="quiet entry" title={one.detail} onClick={() => desk.goTo(one.start)}>
              <span class="dot missed" />
              <span class="label">{omissionNames[one.kind]}</span>
              <span class="muted">{hasPlace(one) && clock(one.start)}</span>
            </button>
          </li>
        ))}
      </ul>
      <h2>{t.marks}</h2>
      <p class="legend">
        <span class="unsure">{t.unsure}</span>
        <span class="unsure doubtful">{t.doubtful}</span>
        <span class="foreign ru">{t.ru}</span>
        <span class="foreign en">{t.en}</span>
      </p>
    </>
  );
}
