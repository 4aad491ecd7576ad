import { ArrowDown, ArrowUp, Ellipsis, Pencil, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { may, type Schemas } from "../../api";
import { hasUnsent } from "../../editor/journal";
import { airTime, clock, texts } from "../../texts";
import { MenuButton } from "../../ui/MenuButton";
import { chosen, parameter, setParameters } from "../../ui/parameters";
import { reasonOf } from "../../ui/reasons";
import { titleOf } from "../catalogue";
import { DetailsDialog, RemovalDialog } from "./dialogs";
import { Standing } from "./Standing";

type Recording = Schemas["Recording"];
type Task = "describe" | "remove";

const SORTS = ["added", "name", "channel", "air_time", "duration"] as const;
const t = texts(
  {
    added: "No.",
    name: "Recording",
    channel: "Channel",
    air_time: "Aired",
    duration: "Length",
    state: "Status",
    actions: "Actions",
    describe: "Edit details",
    remove: "Remove",
    unsent: "Unsent edits",
    unsentHint: "This browser holds edits that the server lacks. Open the recording to send them.",
  },
  {
    added: "№",
    name: "Запис",
    channel: "Канал",
    air_time: "В ефірі",
    duration: "Тривалість",
    state: "Стан",
    actions: "Дії",
    describe: "Змінити опис",
    remove: "Видалити",
    unsent: "Ненадіслані правки",
    unsentHint: "У цьому браузері є правки, яких немає на сервері. Відкрийте запис, щоб надіслати їх.",
  },
);

export function sorting() {
  return { sort: chosen("sort", SORTS) ?? "added", descending: parameter("order") !== "ascending" };
}

interface Props {
  recordings: Recording[];
  facets?: Schemas["Facets"];
  onChange: () => void;
}

export function RecordingTable({ recordings, facets, onChange }: Props) {
  const [open, setOpen] = useState<{ task: Task; recording: Recording }>();
  function close() {
    setOpen(undefined);
    onChange();
  }
  return (
    <div class="card">
      <table class="listing recording-table">
        <thead>
          <tr>
            {SORTS.map((sort) => (
              <SortHeader key={sort} by={sort} />
            ))}
            <th class="by-state">{t.state}</th>
            <th class="row-actions">
              <span class="unseen">{t.actions}</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {recordings.map((recording) => (
            <Row
              key={recording.id}
              recording={recording}
              onChange={onChange}
              onTask={(task) => setOpen({ task, recording })}
            />
          ))}
        </tbody>
      </table>
      {open?.task === "describe" && <DetailsDialog recording={open.recording} facets={facets} onClose={close} />}
      {open?.task === "remove" && <RemovalDialog recording={open.recording} onClose={close} />}
    </div>
  );
}

function SortHeader({ by }: { by: (typeof SORTS)[number] }) {
  const { sort, descending } = sorting();
  const isActive = sort === by;
  const willAscend = isActive ? descending : by === "name" || by === "channel";
  return (
    <th class={`by-${by}`} aria-sort={isActive ? (descending ? "descending" : "ascending") : undefined}>
      <button
        type="button"
        class="quiet"
        onClick={() => setParameters({ sort: by, order: willAscend ? "ascending" : undefined })}
      >
        {t[by]} {isActive && (descending ? <ArrowDown /> : <ArrowUp />)}
      </button>
    </th>
  );
}

function Row({
  recording,
  onChange,
  onTask,
}: {
  recording: Recording;
  onChange: () => void;
  onTask: (task: Task) => void;
}) {
  const { id, name, title, channel, programme, air_time, duration, error } = recording;
  const shown = titleOf(recording);
  const [day, time] = air_time ? airTime(air_time).split(", ") : [];
  const tasks = [
    { task: "describe", Icon: Pencil } as const,
    ...(may("admin") ? [{ task: "remove", Icon: Trash2 } as const] : []),
  ];
  return (
    <tr>
      <td class="by-added muted">{id}</td>
      <td>
        <div class="recording-name">
          <a class="clipped title-link" title={shown} href={duration === null ? undefined : `/recordings/${id}`}>
            {shown}
          </a>
          {hasUnsent(id) && (
            <span class="badge warn" title={t.unsentHint}>
              {t.unsent}
            </span>
          )}
        </div>
        {title && <small class="clipped muted">{name}</small>}
        {error && <small class="failure">{reasonOf(error)}</small>}
      </td>
      <td>
        <span class="clipped" title={channel ?? undefined}>
          {channel}
        </span>
        <small class="clipped muted" title={programme ?? undefined}>
          {programme}
        </small>
      </td>
      <td>
        {day} <small class="muted">{time}</small>
      </td>
      <td class="by-duration">{duration !== null && clock(duration)}</td>
      <td>
        <Standing recording={recording} onChange={onChange} />
      </td>
      <td>
        {may("editor") && (
          <MenuButton class="icon" label={`${t.actions}: ${shown}`} face={<Ellipsis />}>
            {(close) =>
              tasks.map(({ task, Icon }) => (
                <button
                  key={task}
                  type="button"
                  onClick={() => {
                    close();
                    onTask(task);
                  }}
                >
                  <Icon /> {t[task]}
                </button>
              ))
            }
          </MenuButton>
        )}
      </td>
    </tr>
  );
}
