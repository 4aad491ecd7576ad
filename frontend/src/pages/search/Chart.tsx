/** Bars on a true time axis. Periods with recordings are shaded, so that silence can be told from a gap. */
import { useState } from "preact/hooks";
import type { Schemas } from "../../api";
import { go } from "../../location";
import { counted, texts } from "../../texts";
import { linkWith } from "../../ui/parameters";
import { datesOf, periodFormat, type Span, ticks, type Unit } from "./periods";

type Bar = Schemas["Period"] & Span;

const TOP = 8;
const BASE = 112;
const MOST_TICKS = 6;
const WIDEST_BAR = 0.06; // of the chart, or a lone period would be a wall
const FINER = { year: "month", month: "day", week: "day", day: "day" } as const;
const t = texts(
  {
    advice: "Choose a bar to narrow the dates. Unshaded periods have no recordings.",
    count: (bar: Bar) =>
      `${counted(bar.mentions, "mention", "mentions")} in ${bar.recordings} of ${counted(bar.searched, "recording", "recordings")}`,
  },
  {
    advice: "Виберіть стовпчик, щоб звузити дати. За періоди без тла записів немає.",
    count: (bar: Bar) =>
      `${counted(bar.mentions, "згадка", "згадки", "згадок")} у ${bar.recordings} із ${counted(bar.searched, "запису", "записів", "записів")}`,
  },
);

/** A round, even number that is not below the count, so that its half is whole too. */
function ceiling(count: number): number {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(count / 4)));
  return Math.ceil(count / step) * step;
}

/** The chart is one stop for Tab, and the arrows move inside it. */
function moveFocus(event: KeyboardEvent) {
  const bar = event.currentTarget as SVGElement;
  const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[event.key];
  if (next instanceof SVGElement) next.focus();
}

export function Chart({ bars, unit }: { bars: Bar[]; unit: Unit }) {
  const [pointedName, point] = useState<string | null>(null);
  const pointed = bars.find(({ name }) => name === pointedName);
  const whole = { start: bars[0]?.start ?? 0, end: bars.at(-1)?.end ?? 1 };
  const top = ceiling(Math.max(1, ...bars.map((bar) => bar.mentions)));
  const format = periodFormat(unit);

  const share = (ms: number) => ms / (whole.end - whole.start);
  const middle = ({ start, end }: Span) => share((start + end) / 2 - whole.start);
  const y = (count: number) => BASE - (count / top) * (BASE - TOP);
  function column(span: Span, count: number, fill = 1, widest = 1) {
    const width = Math.min(share(span.end - span.start) * fill, widest);
    return {
      x: `${100 * (middle(span) - width / 2)}%`,
      width: `${100 * width}%`,
      y: y(count),
      height: BASE - y(count),
    };
  }
  const caption = (bar: Bar) => `${format.formatRange(bar.start, bar.end - 1)}: ${t.count(bar)}`;

  return (
    <>
      <svg class="mention-chart" height={BASE + 24} aria-label={t.advice}>
        <g class="covered">
          {bars.map((bar) => (
            <rect key={bar.name} {...column(bar, top)} />
          ))}
        </g>
        {[0, top / 2, top].map((count) => (
          <g key={count}>
            <line x1="0" x2="100%" y1={y(count)} y2={y(count)} />
            <text x={-8} y={y(count) + 4} text-anchor="end">
              {count}
            </text>
          </g>
        ))}
        {ticks(whole, unit, MOST_TICKS).map((tick) => (
          <text key={tick.start} x={`${100 * middle(tick)}%`} y={BASE + 18} text-anchor="middle">
            {format.format(tick.start)}
          </text>
        ))}
        <g>
          {bars
            .filter((bar) => bar.mentions)
            .map((bar, index) => {
              const href = linkWith({ ...datesOf(bar), per: FINER[unit] });
              return (
                <a
                  key={bar.name}
                  href={href}
                  aria-label={caption(bar)}
                  tabindex={(pointed ? bar === pointed : !index) ? 0 : -1}
                  onClick={(event) => {
                    event.preventDefault();
                    go(href);
                  }}
                  onKeyDown={moveFocus}
                  onFocus={() => point(bar.name)}
                  onPointerEnter={() => point(bar.name)}
                  onPointerLeave={() => point(null)}
                >
                  <rect class="reach" {...column(bar, top)} />
                  <rect class="count" rx={2} {...column(bar, bar.mentions, 0.7, WIDEST_BAR)} />
                </a>
              );
            })}
        </g>
      </svg>
      <p class={pointed ? undefined : "muted"} aria-hidden="true">
        {pointed ? caption(pointed) : t.advice}
      </p>
    </>
  );
}
