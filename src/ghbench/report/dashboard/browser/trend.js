// A chart of series over the runs of trunk.

const DAY = 86_400_000;
const CHANGES_IN_A_NOTE = 6;

/** @param {Series} series */
async function loadTrend(series) {
  /** @type {TrendData} */
  const data = await load(`series/${series.id}`);
  const [values, deviations] = [data.values, data.deviations].map((text) =>
    unpack(text).map((number) => Number((number * data.scale).toPrecision(6))));
  return { ...data, series, runs: unpackGaps(data.runs), values, deviations };
}

/** @typedef {Awaited<ReturnType<typeof loadTrend>>} Trend */

/**
 * @param {Overview} overview @param {Series[]} page @param {Series[]} siblings
 * @param {number[]} days @param {Zoom} zoom @returns {Promise<ChartPlan>}
 */
async function trendPlan(overview, page, siblings, days, zoom) {
  const trends = await Promise.all(page.map(loadTrend));
  const measured = trends.flatMap((trend) => [...trend.runs, ...trend.disturbed.map(([run]) => run)]);
  const xs = [...new Set(measured)].sort((a, b) => a - b);
  const places = new Map(xs.map((run, place) => [run, place]));
  const labels = page.map((series) => distinction(series, siblings));
  /** @param {Trend} trend @param {number[]} numbers */
  const aligned = (trend, numbers) => {
    const all = new Array(xs.length).fill(null);
    trend.runs.forEach((run, n) => (all[places.get(run) ?? 0] = numbers[n]));
    return all;
  };
  /** @param {number} run @returns {Promise<ListedRun[]>} the run, and the one before it here */
  const runsAt = async (run) => {
    const runs = await load('runs');
    return [runs[run], runs[xs[(places.get(run) ?? 0) - 1]]];
  };
  return {
    title: `${page[0].benchmark} ${page[0].metric} over time`,
    unit: page[0].unit,
    xs,
    zoom,
    lines: trends.map((trend, n) => ({
      label: [labels[n] || caseName(trend.series), ' ', seriesExtras(trend.series, days)],
      values: aligned(trend, trend.values),
      deviations: aligned(trend, trend.deviations),
    })),
    marks: trends.flatMap(marksOf),
    tick: (run) => dayText(days[run]),
    async describe(x) {
      const [run, previous] = await runsAt(x);
      const notes = await Promise.all(trends.map((trend, n) => notesAt(trend, x, labels[n])));
      const pair = previous && { view: 'compare', old: previous.key, new: run.key };
      return [dotted(runLine(overview, run), pair && link(pair, 'compare')), bullets([...new Set(notes.flat())])];
    },
    async open(x) {
      const [run, previous] = await runsAt(x);
      if (overview.repository && run.commit) open(`${overview.repository}/${commitPath(run)}`, '_blank', 'noopener');
      else navigate(address({ view: 'compare', old: previous?.key, new: run.key }));
    },
  };
}

/** @param {number | undefined} day */
function dayText(day) {
  return day == null ? '' : new Date(day * DAY).toISOString().slice(0, 10);
}

/** @param {Series} series @param {number[]} days */
function seriesExtras(series, days) {
  const href = new URL(`badges/${series.id}.svg`, APP_URL).href;
  return series.stopped
    ? h('span', 'tag', `stopped reporting after ${dayText(days[series.last?.run ?? 0])}`)
    : series.spark && h('a', { href, className: 'badge', title: 'A badge of its latest value, for a README' }, 'badge');
}

/** @param {Trend} trend @returns {Mark[]} */
function marksOf(trend) {
  /** @param {Mark['kind']} kind @param {number} x @param {string} tone @param {number} [y] */
  const mark = (kind, x, tone, y) => ({ kind, x, tone, y });
  return [
    ...trend.environments.map(([run]) => mark('environment', run, 'changed')),
    ...trend.steps.map(([run, , verdict]) => mark('step', run, verdict)),
    ...trend.disturbed.map(([run, value]) => mark('disturbed', run, 'disturbed', value)),
  ];
}

/** @param {Trend} trend @param {number} x @param {string} label */
async function notesAt(trend, x, label) {
  const who = label ? `${label}: ` : '';
  const notes = [
    ...trend.steps.filter(([run]) => run === x).map(([, change, verdict, provisional]) =>
      `${who}${verdict}, ${formatChange(change)}${provisional ? ' (provisional)' : ''}`),
    ...trend.disturbed.filter(([run]) => run === x).map(([, value, reason]) =>
      `${who}${formatValue(value, trend.series.unit)}, disturbed by ${reason}`),
  ];
  for (const [, before, after] of trend.environments.filter(([run]) => run === x)) {
    const changes = (await environmentChanges(before, after)).map(([what, was, is]) => `${what} ${was} → ${is}`);
    const rest = changes.splice(CHANGES_IN_A_NOTE).length;
    notes.push(`The environment changed: ${changes.join(', ')}${rest ? ` and ${rest} more` : ''}`);
  }
  return notes;
}

/** @param {Series[]} chosen */
async function trendRows(chosen) {
  /** @type {[ListedRun[], Trend[]]} */
  const [runs, trends] = await Promise.all([load('runs'), Promise.all(chosen.map(loadTrend))]);
  const rows = trends.flatMap((trend) => {
    /** @param {number} run @param {unknown[]} rest */
    const row = (run, ...rest) =>
      [runs[run].key, runs[run].date, runs[run].commit, ...seriesCells(trend.series), ...rest];
    return [
      ...trend.runs.map((run, n) => row(run, trend.values[n], trend.deviations[n] || null, '')),
      ...trend.disturbed.map(([run, value, reason]) => row(run, value, null, reason)),
    ];
  });
  return [['run_id', 'run_date', 'commit_sha', ...SERIES_HEADINGS, 'value', 'spread', 'disturbed'], ...rows];
}

function chartKey() {
  return h('p', 'quiet key',
    dotted(
      [h('span', 'regressed', '▼'), h('span', 'improved', '▼'), ' a step'],
      '◆ the environment changed',
      [h('span', 'disturbed', '✕'), ' disturbed'],
      'the band is one deviation'),
    h('br', ''),
    'Drag to zoom, and click to open a commit. By keyboard: ← → move, + − zoom, Esc shows all, Enter opens.');
}
