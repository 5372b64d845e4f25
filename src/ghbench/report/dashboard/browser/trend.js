// A chart of series over the runs of trunk.

const DAY = 86_400_000;
const CHANGES_IN_A_NOTE = 6;

/** @param {Overview} overview @param {Series} series @returns {Promise<TrendHead>} */
function loadHead(overview, series) {
  return loadItem('series/newest', overview.series.indexOf(series));
}

/**
 * The points in a range of runs, and some around it.
 * @param {Overview} overview @param {Series} series @param {Span} span
 */
async function loadTrend(overview, series, [from, to]) {
  const head = await loadHead(overview, series);
  const ends = [...unpackGaps(head.ends), Infinity];
  const wanted = ends.flatMap((end, n) => (end >= from && (ends[n - 1] ?? -1) < to ? [n] : []));
  /** @type {Stretch[]} */
  const stretches = await Promise.all(wanted.map((n) =>
    (ends[n] === Infinity ? head.newest : load(`series/${series.id[0]}/${series.id}/${n}`))));
  const [values, deviations] = /** @type {const} */ (['values', 'deviations']).map((field) =>
    stretches.flatMap((each) => unpack(each[field]).map((number) => Number((number * each.scale).toPrecision(6)))));
  return {
    ...head,
    series,
    values,
    deviations,
    runs: stretches.flatMap((each) => unpackGaps(each.runs)),
    environments: stretches.flatMap((each) => each.environments),
    disturbed: stretches.flatMap((each) => each.disturbed),
  };
}

/** @typedef {Awaited<ReturnType<typeof loadTrend>>} Trend */

/**
 * @param {Overview} overview @param {Series[]} page @param {Series[]} siblings
 * @param {number[]} days @param {Zoom} zoom @returns {Promise<ChartPlan>}
 */
async function trendPlan(overview, page, siblings, days, zoom) {
  const trends = await Promise.all(page.map((series) => loadTrend(overview, series, zoom.loaded)));
  const measured = trends.flatMap((trend) => [...trend.runs, ...trend.disturbed.map(([run]) => run)]);
  const xs = [...new Set(measured)].sort((a, b) => a - b);
  if (!xs.length) throw new Error(`${caseName(page[0])} has no value in these runs. Press “All runs”.`);
  const places = new Map(xs.map((run, place) => [run, place]));
  const labels = page.map((series) => distinction(series, siblings));
  /** @param {Trend} trend @param {number[]} numbers */
  const aligned = (trend, numbers) => {
    const all = new Array(xs.length).fill(null);
    trend.runs.forEach((run, n) => (all[places.get(run) ?? 0] = numbers[n]));
    return all;
  };
  /** The run, and the one before it of the same series. @param {number} run */
  const runsAt = (run) => {
    const runs = trends.find((trend) => trend.runs.includes(run))?.runs ?? xs;
    return Promise.all([run, runs[runs.indexOf(run) - 1] ?? []].flat().map(trunkRun));
  };
  const explained = trends.flatMap((trend, n) => trend.steps
    .filter(([, , , remark]) => remark)
    .map((step) => `${dayText(days[step[0]])}: ${stepText(step, labels[n])}`));
  return {
    title: `${page[0].benchmark} ${page[0].metric} over time`,
    unit: page[0].unit,
    xs,
    zoom,
    lines: trends.map((trend, n) => ({
      label: [labels[n] || caseName(trend.series), ' · ', seriesExtras(trend)],
      values: aligned(trend, trend.values),
      deviations: aligned(trend, trend.deviations),
    })),
    marks: trends.flatMap(marksOf),
    summary: bullets(explained.slice(0, CHANGES_IN_A_NOTE)),
    tick: (run) => dayText(days[run]),
    async describe(x) {
      const [run, previous] = await runsAt(x);
      const notes = await Promise.all(trends.map((trend, n) => notesAt(trend, x, labels[n])));
      const [step] = trends.flatMap(({ series, steps }) =>
        steps.filter(([at]) => at === x).map((each) => ({ series: series.id, eventRun: each[4] })));
      const links = [
        previous && link(comparisonOf(previous, run), 'compare'),
        step && link({ view: 'event', after: (await trunkRun(step.eventRun)).key, series: step.series }, 'its event'),
      ];
      return [dotted(runLine(overview, run), ...links), bullets([...new Set(notes.flat())])];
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

/** @param {Trend} trend */
function seriesExtras({ series: { id, state, last, spark }, runNoise, launchNoise }) {
  const href = new URL(`badges/${id}.svg`, APP_URL).href;
  const noises = Object.entries({ runs: runNoise, launches: launchNoise })
    .flatMap(([between, noise]) => (noise ? [`${formatNumber(100 * noise, 2)}% between ${between}`] : []));
  return [
    h('span', 'quiet', dotted(
      last?.old && `last value ${last.old}`,
      noises.length > 0 && `recent noise ${noises.join(', ')}`,
      spark && h('a', { href, className: 'badge', title: 'A badge of its latest value, for a README' }, 'badge'))),
    state && tag(state),
  ];
}

/** @param {Trend} trend @param {number} line @returns {Mark[]} */
function marksOf(trend, line) {
  /** @param {Mark['kind']} kind @param {number} x @param {string} tone @param {number} [y] */
  const mark = (kind, x, tone, y) => ({ kind, x, tone, y, line });
  return [
    ...trend.environments.map(([run]) => mark('environment', run, 'changed', trend.values[trend.runs.indexOf(run)])),
    ...trend.steps.map(([run, , verdict]) => mark('step', run, verdict)),
    ...trend.disturbed.map(([run, value]) => mark('disturbed', run, 'disturbed', value)),
  ];
}

/** @param {TrendHead['steps'][number]} step @param {string} label */
function stepText([, change, verdict, remark], label) {
  const size = change == null ? 'from 0' : formatChange(change);
  return `${label && `${label}: `}${verdict}, ${size}${remark && ` (${remark})`}`;
}

/** @param {Trend} trend @param {number} x @param {string} label */
async function notesAt(trend, x, label) {
  const who = label ? `${label}: ` : '';
  const notes = [
    ...trend.steps.filter(([run]) => run === x).map((step) => stepText(step, label)),
    ...trend.disturbed.filter(([run]) => run === x).map(([, value, reason]) =>
      `${who}${formatValue(value, trend.series.unit)}, disturbed by ${reason}`),
  ];
  for (const [, before, after] of trend.environments.filter(([run]) => run === x)) {
    const changes = (await environmentChanges(before, after)).map(([what, was, is]) => `${what} ${was} → ${is}`);
    const rest = changes.splice(CHANGES_IN_A_NOTE).length;
    const where = trend.series.testbed === 'default' ? '' : ` on ${trend.series.testbed}`;
    notes.push(`The environment changed${where}: ${changes.join(', ')}${rest ? ` and ${rest} more` : ''}`);
  }
  return notes;
}

/** @param {Overview} overview @param {Series[]} chosen @param {Span} span */
async function trendRows(overview, chosen, span) {
  const trends = await Promise.all(chosen.map((series) => loadTrend(overview, series, span)));
  const points = trends.flatMap(({ series, runs, values, deviations, disturbed }) => [
    ...runs.map((run, n) => ({ run, cells: [...seriesCells(series), values[n], deviations[n] || null, ''] })),
    ...disturbed.map(([run, value, reason]) => ({ run, cells: [...seriesCells(series), value, null, reason] })),
  ]);
  const rows = await Promise.all(points.filter(({ run }) => span[0] <= run && run <= span[1]).map(async (point) => {
    const { key, date, commit } = await trunkRun(point.run);
    return [key, date, commit, ...point.cells];
  }));
  return [['run_id', 'run_date', 'commit_sha', ...SERIES_HEADINGS, 'value', 'spread', 'disturbed'], ...rows];
}

function chartKey() {
  return h('p', 'quiet key',
    dotted(
      [h('span', 'regressed', '▼'), '\u00a0a step for the worse'],
      [h('span', 'improved', '●'), '\u00a0for the better'],
      '■\u00a0with no known direction',
      '◇\u00a0the environment changed',
      [h('span', 'disturbed', '✕'), '\u00a0disturbed'],
      'the band is one standard deviation'),
    h('br', ''),
    'Drag sideways to zoom, and click or tap a point for its commit. ',
    'By keyboard: ← → move, + − zoom, Esc undoes the zoom, Enter opens.');
}
