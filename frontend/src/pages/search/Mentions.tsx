/** Mentions over time. Counting reads every hit, so it is loaded apart from the first page of them. */
import { answer, api } from "../../api";
import { texts } from "../../texts";
import { Segments } from "../../ui/fields";
import { useLoaded } from "../../ui/loading";
import { Awaited } from "../../ui/Page";
import { chosen, parameter, setParameters } from "../../ui/parameters";
import { Chart } from "./Chart";
import { spanOf, UNITS } from "./periods";
import { question } from "./question";

const t = texts(
  {
    title: "Mentions over time",
    per: "Period",
    day: "Days",
    week: "Weeks",
    month: "Months",
    year: "Years",
    undated: "Mentions in recordings without an air time, which are not charted:",
  },
  {
    title: "Згадки в часі",
    per: "Період",
    day: "Дні",
    week: "Тижні",
    month: "Місяці",
    year: "Роки",
    undated: "Згадок у записах без часу ефіру (їх немає на графіку):",
  },
);

export function Mentions() {
  const query = { ...question(), per: chosen("per", UNITS) ?? "month" };
  const counts = useLoaded(async (signal) => {
    const periods = await answer(api.GET("/api/mentions", { params: { query }, signal }));
    return {
      unit: query.per,
      bars: periods.flatMap((period) => (period.name ? [{ ...period, ...spanOf(period.name) }] : [])),
      undated: periods.find((period) => !period.name)?.mentions,
    };
  }, query);
  const hasChart = counts.data?.bars.length !== 0;
  return (
    <section class={hasChart ? "card mentions charted" : "card mentions"} aria-label={t.title}>
      <div class="filter-bar result-bar">
        <h2>{t.title}</h2>
        {hasChart && (
          <Segments
            label={t.per}
            options={UNITS.map((unit) => [unit, t[unit]])}
            value={query.per}
            onChange={(per) => setParameters({ per, page: parameter("page") }, { replace: true })}
          />
        )}
      </div>
      <Awaited loaded={counts}>
        {({ unit, bars, undated }) => (
          <div>
            {hasChart && <Chart bars={bars} unit={unit} />}
            {Boolean(undated) && (
              <p class="muted">
                {t.undated} {undated}
              </p>
            )}
          </div>
        )}
      </Awaited>
    </section>
  );
}
