// Any two stored runs, side by side.

// One run against another proves nothing, so only a change this far beyond the spread is coloured.
const NOTABLE_DEVIATIONS = 3;
const NOTABLE_CHANGE = 0.02;

/** @type {View} */
async function compareView(query, overview) {
  /** @type {ListedRun[]} */
  const runs = await load('runs');
  const trunk = runs.filter((run) => !run.place);
  const now = findRun(runs, query.get('new')) ?? trunk.at(-1) ?? runs.at(-1);
  if (!now || runs.length < 2) return h('p', 'quiet', 'It takes two stored runs to compare.');
  const before = now.place ? trunk.filter((run) => run.date <= now.date) : trunk.slice(0, trunk.indexOf(now));
  const old = findRun(runs, query.get('old')) ?? before.at(-1) ?? now;

  const [olds, news] = await Promise.all([old, now].map(valuesOf));
  const rows = [...new Set([...news.keys(), ...olds.keys()])].map((number) => {
    const [was, is] = [olds.get(number), news.get(number)];
    const ratio = was && is ? is.value / was.value : NaN;
    return { series: overview.series[number], was, is, change: Number.isFinite(ratio) ? ratio - 1 : null };
  });
  rows.sort(largestGatedFirst);

  /** @type {[string, string][]} */
  const choices = [...runs.slice(trunk.length), ...trunk].reverse().map((run) =>
    [run.key, [runName(run), run.date, run.place, run.subject.slice(0, 50)].filter(Boolean).join(' · ')]);
  const both = { old: old.key, new: now.key };
  const csv = async () => [
    [...SERIES_HEADINGS, 'old', 'new', 'change'],
    ...rows.map(({ series, was, is, change }) => [...seriesCells(series), was?.value, is?.value, change]),
  ];
  return [
    h('h2', '', 'Compare'),
    h('div', 'controls',
      chooser('Old', 'old', choices, old.key, both), chooser('New', 'new', choices, now.key, both),
      csvButton('comparison', csv)),
    h('p', '', 'Commits: ', rangeLink(overview, old, now)),
    h('h3', '', 'Environment'),
    await environmentTable(rows.map(({ was, is }) => [was?.environment, is?.environment]), olds, news),
    h('h3', '', 'Series, by the size of the change'),
    table(['series', '>old', '>new', '>change'], rows, ({ series, was, is, change }) => [
      seriesLink(overview, series),
      ...[was, is].map((side) => [
        formatValue(side?.value, series.unit, side?.deviation),
        side?.disturbed && h('span', { className: 'disturbed', title: side.disturbed }, ' disturbed'),
      ]),
      was && is ? h('span', toneOf(series, was, is), formatChange(change)) : `only in ${is ? 'new' : 'old'}`,
    ]),
  ];
}

/** By its id, or by its commit. @param {ListedRun[]} runs @param {string | null} wanted */
function findRun(runs, wanted) {
  if (!wanted) return null;
  const found = runs.find((run) => run.key === wanted) ?? runs.find((run) => run.commit.startsWith(wanted));
  if (!found) throw new Error(`There is no stored run or commit “${wanted}”.`);
  return found;
}

/** @typedef {{value: number, deviation: number, disturbed?: string, environment: string}} Reading */

/** @param {ListedRun} run @returns {Promise<Map<number, Reading>>} by series */
async function valuesOf(run) {
  /** @type {Map<string, ShardData[]>} */
  const file = new Map(await load(run.file));
  return new Map((file.get(run.key) ?? []).flatMap(({ environment, disturbed, ...shard }) => {
    const [values, deviations] = [shard.values, shard.deviations].map(unpack);
    return unpackGaps(shard.series).map((series, row) => {
      const reading = { value: values[row], deviation: deviations[row], disturbed: disturbed[row], environment };
      return /** @type {const} */ ([series, reading]);
    });
  }));
}

/** @param {Series} series @param {Reading} was @param {Reading} is */
function toneOf(series, was, is) {
  const noise = NOTABLE_DEVIATIONS * Math.hypot(was.deviation || 0, is.deviation || 0);
  const isNotable = Math.abs(is.value - was.value) > Math.max(noise, NOTABLE_CHANGE * Math.abs(was.value));
  if (!isNotable || !series.better || was.disturbed || is.disturbed) return '';
  return is.value > was.value === (series.better === 'higher') ? 'improved' : 'regressed';
}

/** @param {(string | undefined)[][]} pairs by series @param {Map<number, Reading>[]} sides */
async function environmentTable(pairs, ...sides) {
  // Runs with no series in common, as of two testbeds, still have environments to compare.
  const fallback = sides.map((side) => [...side.values()][0]?.environment);
  const shared = pairs.filter((pair) => pair.every(Boolean));
  const distinct = grouped(shared.length ? shared : [fallback], String).map(([pair]) => pair);
  const changes = await Promise.all(distinct.map(([old, now]) => (old && now ? environmentChanges(old, now) : [])));
  const rows = grouped(changes.flat(), JSON.stringify).map(([row]) => row);
  if (!rows.length) return h('p', 'quiet', 'No difference was recorded.');
  return table(['what', 'old', 'new'], rows, (row) => row);
}
