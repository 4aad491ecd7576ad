import { MousePointerClick, Users } from "lucide-preact";
import type { Schemas } from "../../api";
import { go } from "../../location";
import { COLOURS } from "../../speakers";
import { counted, texts } from "../../texts";
import { TextFilter } from "../../ui/fields";
import { Awaited, Blank, Page } from "../../ui/Page";
import { Pager, sliced } from "../../ui/Pager";
import { linkWith, parameter } from "../../ui/parameters";
import { useVoices } from "./known";
import { VoicePanel } from "./VoicePanel";
import "./voices.css";

type Voice = Schemas["Voice"];

const t = texts(
  {
    title: "Voices",
    about: "Name a speaker once, and Efir finds the same voice in other recordings.",
    filter: "Filter the names",
    none: "No names match",
    empty: "No voices have names yet",
    advice: "Open a recording and give a speaker a name. The voice will then appear here.",
    choose: "Choose a voice",
    chooseAdvice: "See where it is heard, listen to it, and confirm or reject suggestions.",
    recordings: (count: number) => counted(count, "recording", "recordings"),
    suggested: (count: number) => `${count} to check`,
  },
  {
    title: "Голоси",
    about: "Назвіть мовця один раз, і Efir упізнаватиме цей голос в інших записах.",
    filter: "Знайти ім’я",
    none: "Таких імен немає",
    empty: "Названих голосів ще немає",
    advice: "Відкрийте запис і вкажіть ім’я мовця. Після цього голос з’явиться тут.",
    choose: "Виберіть голос",
    chooseAdvice: "Подивіться, де він звучить, послухайте його й перевірте припущення.",
    recordings: (count: number) => counted(count, "запис", "записи", "записів"),
    suggested: (count: number) => `Перевірити: ${count}`,
  },
);

function voiceLink(name?: string): string {
  return linkWith({ name, page: parameter("page") });
}

export function VoicesPage() {
  const voices = useVoices();
  const name = parameter("name");
  function show(next?: string) {
    go(voiceLink(next), { replace: true });
    voices.reload();
  }
  return (
    <Page title={t.title} about={t.about} subject={name}>
      <Awaited loaded={voices}>
        {(all) =>
          all.length ? (
            <div class="voice-columns">
              <VoiceList voices={all} open={name} />
              {name && all.some((voice) => voice.name === name) ? (
                <VoicePanel key={name} name={name} voices={all} onChange={show} />
              ) : (
                <div class="card">
                  <Blank icon={MousePointerClick} title={t.choose} text={t.chooseAdvice} />
                </div>
              )}
            </div>
          ) : (
            <div class="card">
              <Blank icon={Users} title={t.empty} text={t.advice} />
            </div>
          )
        }
      </Awaited>
    </Page>
  );
}

function VoiceList({ voices, open }: { voices: Voice[]; open?: string }) {
  const folded = (text: string) => text.toLowerCase().replace(/[’ʼ]/g, "'").trim();
  const wanted = folded(parameter("q") ?? "");
  const slice = sliced(voices.filter(({ name }) => folded(name).includes(wanted)));
  return (
    <div class="voice-list">
      <TextFilter label={t.filter} />
      <ul class="card plain-list">
        {slice.items.map(({ name, named, matched, suggested }) => (
          <li key={name}>
            <a href={voiceLink(name)} aria-current={name === open}>
              <Initials name={name} />
              <div>
                <b class="clipped">{name}</b>
                <span class="muted">{t.recordings(named + matched)}</span>{" "}
                {suggested > 0 && <span class="badge warn">{t.suggested(suggested)}</span>}
              </div>
            </a>
          </li>
        ))}
        {!slice.total && <li class="no-voices muted">{t.none}</li>}
      </ul>
      <Pager slice={slice} />
    </div>
  );
}

function Initials({ name }: { name: string }) {
  const colour = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % COLOURS;
  return (
    <span class="voice-initials" style={{ color: `var(--voice-${colour})` }} aria-hidden="true">
      {name
        .match(/(?<!\S)\p{L}/gu)
        ?.slice(0, 2)
        .join("")}
    </span>
  );
}
