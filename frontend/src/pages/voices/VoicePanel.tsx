/** One voice: where it is heard, and what can be done about it. */
import { Check, Eraser, Merge, Pencil, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { answer, api, may, type Schemas } from "../../api";
import { wordLink } from "../../location";
import { clock, texts } from "../../texts";
import { useLoaded } from "../../ui/loading";
import { Awaited } from "../../ui/Page";
import { PlayButton } from "../../ui/PlayButton";
import { toastFault } from "../../ui/toasts";
import { factsOf, titleOf } from "../catalogue";
import { ForgetDialog, MergeDialog, RenameDialog, verbs } from "./dialogs";

type Appearance = Schemas["Appearance"];

const SAMPLE_S = 8;
const TONES = { user: "good", automatic: "busy", suggested: "warn" };
const TASKS = [
  { task: "rename", role: "editor", Icon: Pencil, Form: RenameDialog },
  { task: "merge", role: "editor", Icon: Merge, Form: MergeDialog },
  { task: "forget", role: "admin", Icon: Eraser, Form: ForgetDialog },
] as const;
const t = texts(
  {
    user: "Confirmed",
    automatic: "Recognised",
    suggested: "Suggested",
    confirm: "Confirm",
    reject: "Reject",
    sample: "Hear a sample",
    talk: "speaks for",
    newest: "Only the suggestions and the newest recordings are listed.",
  },
  {
    user: "Підтверджено",
    automatic: "Упізнано",
    suggested: "Припущення",
    confirm: "Підтвердити",
    reject: "Відхилити",
    sample: "Послухати зразок",
    talk: "говорить",
    newest: "Показано лише припущення та найновіші записи.",
  },
);

interface Props {
  name: string;
  voices: Schemas["Voice"][];
  /** Is given the voice to show next. */
  onChange: (name?: string) => void;
}

export function VoicePanel({ name, voices, onChange }: Props) {
  const [open, setOpen] = useState<(typeof TASKS)[number]>();
  const heard = useLoaded(
    (signal) => answer(api.GET("/api/voices/appearances", { params: { query: { name } }, signal })),
    name,
  );
  const others = voices.map((voice) => voice.name).filter((other) => other !== name);
  const voice = voices.find((one) => one.name === name);
  const total = voice ? voice.named + voice.matched + voice.suggested : 0;
  async function settle({ recording, label }: Appearance, isRight: boolean) {
    await api.POST("/api/voices/name", { body: { who: `${recording.id}:${label}`, name: isRight ? name : null } });
    heard.reload();
    onChange(name);
  }
  return (
    <section class="card voice-panel" aria-label={name}>
      <div class="voice-head">
        <h2>{name}</h2>
        <div class="filter-bar">
          {TASKS.filter(({ task, role }) => may(role) && (task !== "merge" || others.length)).map((one) => (
            <button
              key={one.task}
              type="button"
              class={one.task === "forget" ? "danger" : undefined}
              onClick={() => setOpen(one)}
            >
              <one.Icon /> {verbs[one.task]}
            </button>
          ))}
        </div>
      </div>
      <Awaited loaded={heard}>
        {(appearances) => (
          <ul class="plain-list">
            {appearances.map((one) => (
              <Row
                key={`${one.recording.id}:${one.label}`}
                appearance={one}
                onSettle={(isRight) => settle(one, isRight).catch(toastFault)}
              />
            ))}
            {appearances.length < total && <li class="muted">{t.newest}</li>}
          </ul>
        )}
      </Awaited>
      {open && <open.Form name={name} others={others} onDone={onChange} onClose={() => setOpen(undefined)} />}
    </section>
  );
}

function Row({ appearance, onSettle }: { appearance: Appearance; onSettle: (isRight: boolean) => void }) {
  const { recording, first, talk } = appearance;
  const naming = appearance.naming ?? "user";
  const title = titleOf(recording);
  return (
    <li>
      <PlayButton
        label={`${t.sample}: ${title}`}
        recording={recording.id}
        start={first}
        end={first + Math.min(talk, SAMPLE_S)}
      />
      <div class="appearance-source">
        <a class="clipped title-link" href={wordLink(recording.id, first)}>
          {title}
        </a>
        <span class="clipped muted">
          {[factsOf(recording), `${t.talk} ${clock(talk)}`].filter(Boolean).join(" · ")}
        </span>
      </div>
      <div class="filter-bar">
        <span class={`badge ${TONES[naming]}`}>{t[naming]}</span>
        {may("editor") && naming !== "user" && (
          <>
            <button type="button" aria-label={`${t.confirm}: ${title}`} onClick={() => onSettle(true)}>
              <Check /> {t.confirm}
            </button>
            <button type="button" aria-label={`${t.reject}: ${title}`} onClick={() => onSettle(false)}>
              <X /> {t.reject}
            </button>
          </>
        )}
      </div>
    </li>
  );
}
