// The overview: trunk's checks, the recent events, and every benchmark.

const SPARKLINES_IN_A_ROW = 6;
const FOLDED_AFTER_DAYS = 14;

/** @type {View} */
async function overviewView(query, overview) {
  const { own, checks, events } = overview;
  const largest = link({ view: 'events', order: 'regressed' }, 'Largest regressions');
  return [
    own.length > 0 && checksCard(overview, 'This run', own),
    checks.length > 0 && checksCard(overview, 'Latest commit', checks),
    bullets(overview.damaged, 'problems'),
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
  const newest = Date.parse(overview.checks[0]?.run.date.slice(0, 10));
  /** @param {Series} series */
  const isLongGone = ({ state, last }) =>
    state === 'stopped' && newest - Date.parse(last?.old ?? '') > FOLDED_AFTER_DAYS * DAY;
  /** @param {Series[]} some */
  const listOf = (some) => {
    const groups = grouped(some, (series) => JSON.stringify([series.suite, series.benchmark]));
    const rows = h('div', 'benchmarks');
    return [rows, gradually(rows, groups, (group) => benchmarkRow(overview, group))];
  };
  const update = () => {
    const words = input.value.toLowerCase().split(/\s+/);
    const found = all.filter((series) => words.every((word) => isFoundBy(series, word)));
    const gone = found.filter(isLongGone);
    fill(list,
      found.length ? listOf(found.filter((series) => !isLongGone(series))) : h('p', 'quiet', 'No benchmark matches.'),
      gone.length > 0
        && folded(`${counted(gone.length, 'series')} that stopped long ago`, listOf(gone), Boolean(input.value)));
  };
  input.oninput = () => {
    remember({ view: 'overview', search: input.value }, !(currentQuery().has('search') && input.value));
    update();
  };
  update();
  return [input, list];
}

/** A param's value must match in whole: c=1 finds no c=16. @param {Series} series @param {string} word */
function isFoundBy(series, word) {
  const { suite, metric, testbed, state } = series;
  const text = [suite, caseName(series), metric, testbed, state].join(' ').toLowerCase();
  return /=./.test(word) ? [' ', /[\s,;/()[\]]/].some((gap) => text.split(gap).includes(word)) : text.includes(word);
}

/** @param {Overview} overview @param {Series[]} group */
function benchmarkRow(overview, group) {
  const [{ benchmark, suite }] = group;
  const states = grouped(group.filter((series) => series.state), (series) => series.state);
  /** @param {Series} series */
  const rank = ({ state }) => (state === 'stopped' ? 2 : +!state);
  const shown = [...group].sort((a, b) => rank(a) - rank(b) || +b.gate - +a.gate || swing(b) - swing(a));
  const about = dotted(whereabouts(overview, group[0])[0], group.length > 1 && counted(group.length, 'series'));
  return h('div', `benchmark ${group.length > 1 ? 'wide' : ''}`,
    h('div', '', link({ view: 'benchmark', benchmark, suite }, benchmark), ' ', h('span', 'quiet', about),
      states.map(({ length, 0: { state } }) => tag(length < group.length ? `${length} ${state}` : state))),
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
  const { state, last } = series;
  const remark = [state !== 'stopped' && state, last?.old && `from ${last.old}`].filter(Boolean).join(', ');
  return h('div', `spark ${state === 'stopped' ? 'quiet' : ''}`,
    sparkline(series.spark),
    h('span', '', h('span', 'number', formatValue(last?.value, series.unit)), ' ', h('span', 'quiet', remark)),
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
