// One benchmark: its filters, and for each metric its sweep and its trends.

const RECENT_RANGES = [50, 250];

/** @type {View} */
async function benchmarkView(query, overview) {
  const name = query.get('benchmark') ?? '';
  const suite = query.get('suite') ?? '';
  const all = overview.series.filter((s) => s.last && s.benchmark === name && s.suite === suite);
  if (!all.length) throw new Error(`There is no benchmark “${name}”. It may have been renamed.`);
  const dimensions = dimensionsOf(all);
  const chosen = all.filter((series) =>
    dimensions.every(({ key, of }) => !query.has(key) || of(series) === query.get(key)));
  chosen.sort((a, b) => +b.gate - +a.gate);

  const [days, heads] = await Promise.all([
    load('days').then(unpackGaps), Promise.all(chosen.map((series) => loadHead(overview, series)))]);
  const last = overview.trunkRuns - 1;
  const recentFrom = heads.reduce((latest, head) => Math.max(latest, head.recentFrom), 0);
  const zoom = await sharedZoom(query, last, recentFrom);
  const ranges = RECENT_RANGES.filter((count) => count <= last && chosen.length)
    .map((count) => button(`Last ${count}`, async () => zoom.set(await lastRuns(overview, chosen, count))));
  const sections = grouped(chosen, (series) => JSON.stringify([series.metric, series.unit])).map((own) => [
    h('h3', '', own[0].metric, ' ', own[0].better && h('span', 'quiet', `${own[0].better} is better`)),
    sweepCharts(own, query),
    pagesOf(own).map((page) => lazyChart(() => trendPlan(overview, page, own, days, zoom))),
  ]);
  return [
    h('h2', '', name, ' ', h('span', 'quiet', suite)),
    h('div', 'controls',
      dimensions.map((dimension) => filterFor(dimension, all, query)),
      h('span', 'buttons', ranges, button('All runs', () => zoom.set(zoom.all)),
        csvButton(name, () => trendRows(overview, chosen, zoom.range ?? [0, last])))),
    zoom.all && h('p', 'quiet key', 'A long history opens at its last 1,000 values. “All runs” loads the rest.'),
    chosen.length ? [sections, chartKey()] : h('p', 'quiet', 'No series matches these filters.'),
  ];
}

/**
 * The last runs that measured these series, which may be rare or have stopped long ago.
 * @param {Overview} overview @param {Series[]} chosen @param {number} count @returns {Promise<Span>}
 */
async function lastRuns(overview, chosen, count) {
  const newest = chosen.reduce((a, b) => ((b.last?.run ?? 0) > (a.last?.run ?? 0) ? b : a));
  const end = newest.last?.run ?? 0;
  const { runs } = await loadTrend(overview, newest, [(await loadHead(overview, newest)).recentFrom, end]);
  return [runs.at(-count) ?? runs[0] ?? 0, end];
}

/** @typedef {{key: string, label: string, of: (series: Series) => string | undefined}} Dimension */

/** A param's key starts with a dot, so that it can have any name. @param {Series[]} all @returns {Dimension[]} */
function dimensionsOf(all) {
  return [
    { key: 'metric', label: 'metric', of: (series) => series.metric },
    { key: 'testbed', label: 'testbed', of: (series) => series.testbed },
    ...paramNames(all).map((name) =>
      ({ key: `.${name}`, label: name, of: (/** @type {Series} */ series) => paramOf(series, name) })),
  ];
}

/** @param {Series[]} all */
function paramNames(all) {
  return [...new Set(all.flatMap((series) => series.params.map(([name]) => name)))];
}

/** @param {Dimension} dimension @param {Series[]} all @param {URLSearchParams} query */
function filterFor({ key, label, of }, all, query) {
  const values = [...new Set(all.map(of))];
  const named = values.flatMap((value) => value ?? []).sort(byName);
  /** @type {[string, string][]} */
  const choices = named.map((value) => [value, value]);
  return values.length > 1 && chooser(label, key, [['', 'all'], ...choices], query.get(key));
}

/** The testbeds of one case share a chart. @param {Series[]} all */
function pagesOf(all) {
  const sorted = [...all].sort((a, b) => byName(caseName(a), caseName(b)) || byName(a.testbed, b.testbed));
  /** @type {Series[][]} */
  const pages = [];
  for (const testbeds of grouped(sorted, caseName).flatMap(inChartfuls)) {
    const page = pages.at(-1);
    if (page && page.length + testbeds.length <= COLOURS.length) page.push(...testbeds);
    else pages.push(testbeds);
  }
  return pages;
}
