// The overview: the latest run, the recent events, and every benchmark.

const SPARKLINES_IN_A_ROW = 6;

/** @type {View} */
async function overviewView(query, overview) {
  const { latest, events } = overview;
  const largest = link({ view: 'events', order: 'regressed' }, 'Largest regressions');
  return [
    h('div', `card ${latest.isBad ? 'bad' : 'good'}`,
      h('strong', '', `Latest run: ${latest.headline}`),
      h('p', '', runLine(overview, latest.run)),
      bullets(latest.problems, 'problems')),
    h('h2', '', 'Recent events'),
    events.length
      ? [
        h('p', '', dotted(link({ view: 'events' }, `All ${counted(overview.eventCount, 'event')}`), largest)),
        events.map((event) => eventCard(overview, event)),
      ]
      : h('p', 'quiet', `No lasting change in ${counted(overview.trunkRuns, 'run')}.`),
    h('h2', '', 'Benchmarks'),
    benchmarkList(overview, query.get('search') ?? ''),
  ];
}

/** @param {Overview} overview @param {string} value */
function benchmarkList(overview, value) {
  const all = overview.series.filter((series) => series.last);
  all.sort((a, b) => byName(a.suite, b.suite) || byName(a.benchmark, b.benchmark));
  const list = h('div', '');
  const placeholder = 'Search by name, param, metric or testbed, or for “stopped”';
  const input = h('input', { type: 'search', value, placeholder, ariaLabel: 'Search the benchmarks' });
  const update = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const found = all.filter((series) => words.every((word) => searchText(series).includes(word)));
    const groups = grouped(found, (series) => JSON.stringify([series.suite, series.benchmark]));
    const rows = h('div', 'benchmarks');
    const more = gradually(rows, groups, (group) => benchmarkRow(overview, group));
    fill(list, groups.length ? [rows, more] : h('p', 'quiet', 'No benchmark matches.'));
  };
  input.oninput = () => {
    remember({ view: 'overview', search: input.value });
    update();
  };
  update();
  return [input, list];
}

/** @param {Series} series */
function searchText(series) {
  const state = series.stopped ? 'stopped' : '';
  return [series.suite, caseName(series), series.metric, series.testbed, state].join(' ').toLowerCase();
}

/** @param {Overview} overview @param {Series[]} group */
function benchmarkRow(overview, group) {
  const [{ benchmark, suite }] = group;
  const stopped = group.filter((series) => series.stopped).length;
  const state = stopped === group.length ? 'stopped reporting' : `${stopped} stopped reporting`;
  const shown = [...group].sort((a, b) => +a.stopped - +b.stopped || +b.gate - +a.gate || swing(b) - swing(a));
  const about = dotted(whereabouts(overview, group[0])[0], group.length > 1 && counted(group.length, 'series'));
  return h('div', `benchmark ${group.length > 1 ? 'wide' : ''}`,
    h('div', '', link({ view: 'benchmark', benchmark, suite }, benchmark), ' ', h('span', 'quiet', about),
      ' ', stopped > 0 && h('span', 'tag', state)),
    h('div', 'sparks', shown.slice(0, SPARKLINES_IN_A_ROW).map((series) => spark(series, group))));
}

/** How far its sparkline moves, so that a row shows those that do. @param {Series} series */
function swing({ spark }) {
  const heights = [...spark].map((letter) => letter.charCodeAt(0));
  return spark ? Math.round((Math.max(...heights) - Math.min(...heights)) / 8) : 0;
}

/** @param {Series} series @param {Series[]} group */
function spark(series, group) {
  const metricsVary = group.some(({ metric }) => metric !== series.metric);
  const label = dotted(metricsVary && series.metric, distinction(series, group));
  return h('div', `spark ${series.stopped ? 'quiet' : ''}`,
    sparkline(series.spark),
    h('span', 'number', formatValue(series.last?.value, series.unit)),
    group.length > 1 && h('span', 'quiet label', label));
}

/** @param {string} letters */
function sparkline(letters) {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag));
  const points = [...letters].map((letter, n) =>
    `${100 - (100 * (letters.length - 1 - n)) / (letters.length - 1 || 1)},${124 - letter.charCodeAt(0)}`);
  if (points.length) path.setAttribute('d', `M${points.join('L')}h0`);
  svg.setAttribute('viewBox', '-2 0 104 29');
  svg.setAttribute('aria-hidden', 'true');
  svg.append(path);
  return svg;
}

/** The params and testbed in which it differs from the others. @param {Series} series @param {Series[]} others */
function distinction(series, others, without = '') {
  const own = series.params.filter(([name, value]) =>
    name !== without && others.some((other) => paramOf(other, name) !== value));
  const testbed = others.some((other) => other.testbed !== series.testbed) && series.testbed;
  return [...own.map((param) => param.join('=')), testbed].filter(Boolean).join(' ');
}

/** @param {Series} series @param {string} name */
function paramOf(series, name) {
  return series.params.find(([own]) => own === name)?.[1];
}
