/** Hits under their recordings, each to be heard in place or opened in the editor. */
import type { Schemas } from "../../api";
import { wordLink } from "../../location";
import { nameOf } from "../../speakers";
import { clock, texts } from "../../texts";
import { PlayButton } from "../../ui/PlayButton";
import { factsOf, titleOf } from "../catalogue";

// The client gives a pair as a plain array.
type Hit = Omit<Schemas["Hit"], "words"> & { words: { start: number; span: number[] }[] };

const LEAD_S = 2;
const TAIL_S = 3;
const t = texts(
  { play: "Play at", open: "Open in the editor at" },
  { play: "Послухати з", open: "Відкрити в редакторі на" },
);

export function Hits({ hits }: { hits: Hit[] }) {
  return [...Map.groupBy(hits, (hit) => hit.recording)].map(([recording, group]) => {
    const first = group[0] as Hit;
    return (
      <section key={recording} class="card hit-group">
        <div class="hit-source">
          <h3>
            <a class="clipped title-link" href={`/recordings/${recording}`}>
              {titleOf(first)}
            </a>
          </h3>
          <span class="clipped muted">{factsOf(first)}</span>
        </div>
        <ul class="plain-list">
          {group.map((hit) => (
            <li key={`${hit.turn} ${hit.start}`}>
              <PlayButton
                label={`${t.play} ${clock(hit.start)}`}
                recording={recording}
                start={hit.start - LEAD_S}
                end={hit.end + TAIL_S}
              />
              <div class="hit-place">
                <a
                  href={wordLink(recording, hit.start)}
                  aria-label={`${t.open} ${clock(hit.start)}`}
                  title={`${t.open} ${clock(hit.start)}`}
                >
                  {clock(hit.start)}
                </a>
                <span class="clipped muted" title={hit.speaker}>
                  {nameOf(hit.speaker, [])}
                </span>
              </div>
              <Snippet hit={hit} />
            </li>
          ))}
        </ul>
      </section>
    );
  });
}

function Snippet({ hit }: { hit: Hit }) {
  const points = [...hit.snippet]; // spans count code points, and strings do not
  const text = (from?: number, to?: number) => points.slice(from, to).join("");
  return (
    <p lang={hit.language}>
      {hit.words.flatMap(({ span, start }, index) => [
        text(hit.words[index - 1]?.span[1], span[0]),
        <a key={span[0]} href={wordLink(hit.recording, start)} tabIndex={-1}>
          <mark>{text(...span)}</mark>
        </a>,
      ])}
      {text(hit.words.at(-1)?.span[1])}
    </p>
  );
}
