// Any two commits or stored runs, side by side. A commit is all of its runs.

// One run against another proves nothing, so only a change this far beyond the spread is marked.
const NOTABLE_DEVIATIONS = 3;
const NOTABLE_CHANGE = 0.02;
const SUGGESTED_COMMITS = 300;
const CHOICES_OF_A_COMMIT = 8;
const RUNS_LOOKED_BACK = 50;

/** @typedef {{name: string, runs: ListedRun[]}} Side its runs are oldest first */

/** @type {View} */
async function compareView(query, overview) {
  /** @type {ListedRun[]} */
  const runs = (await Promise.all([loadList('runs/list', overview.trunkRuns), load('runs/list-other')])).flat();
  if (runs.length < 2) return h('p', 'quiet', 'It takes two stored runs to compare.');
  const asked = ['old', 'new'].map((end) => query.get(end)?.trim() ?? '');
  const found = asked.map((name) => findSides(runs, name));
  const unclear = asked.findIndex((name, n) => name && found[n].length !== 1);
  if (unclear >= 0) {
    const problem = found[unclear].length ? whichSide(asked, unclear, found[unclear]) : noSuchSide(asked, unclear);
    return [h('h2', '', 'Compare'), sidePicker(runs, asked), await problem];
  }
  const now = found[1][0] ?? sideOf(runs, runs[overview.trunkRuns - 1] ?? runs[runs.length - 1]);
  const news = await valuesOf(now);
  const old = found[0][0] ?? await sideBefore(runs, now, news);
  const olds = await withEarlierValues(runs, old, news);

  const rows = [...new Set([...news.keys(), ...olds.keys()])].map((number) => {
    const [was, is] = [olds.get(number), news.get(number)];
    const size = was && is ? sizeOf(was.value, is.value) : -1;
    return { series: overview.series[number], was, is, size };
  });
  const shared = rows.filter(({ was, is }) => was && is).sort((a, b) => b.size - a.size);
  const alone = rows.filter(({ was, is }) => !(was && is));
  const csv = async () => [
    [...SERIES_HEADINGS, 'old', 'new', 'change', 'old_commit', 'new_commit', 'old_run_id', 'new_run_id'],
    ...[...shared, ...alone].map(({ series, was, is }) => [
      ...seriesCells(series), was?.value, is?.value, was && is && changeOf(was.value, is.value),
      was?.run.commit, is?.run.commit, was?.run.key, is?.run.key,
    ]),
  ];
  const [before, after] = [old, now].map((side) => side.runs[side.runs.length - 1]);
  const counts = {
    'in both': shared.length, 'only in old': rows.length - news.size, 'only in new': rows.length - olds.size,
  };
  return [
    h('h2', '', 'Compare ', rangeLink(overview, before, after)),
    sidePicker(runs, [old.name, now.name]),
    [old, now].map((side, n) => h('p', '', h('strong', '', n ? 'New: ' : 'Old: '), dotted(
      runLine(overview, n ? after : before), side.runs[0].place, side.runs.length > 1 && `${side.runs.length} runs`))),
    h('h3', '', 'Environment'),
    await environmentTable(rows.map(({ was, is }) => [was?.environment, is?.environment]), olds, news),
    h('h3', '', 'Series, by the size of the change'),
    h('p', 'quiet', tally(counts), '. One run against another proves nothing: ',
      '“worse” and “better” only mark a change of over 2% that is beyond their spread.'),
    table(['series', '>old', '>new', '>change'], [...shared, ...alone], ({ series, was, is }) => [
      [seriesLink(overview, series), !series.gate && tag('not gated')],
      ...[was, is].map((side) => [
        formatValue(side?.value, series.unit, side?.deviation),
        side?.disturbed && h('span', { className: 'disturbed', title: side.disturbed }, ' disturbed'),
        side?.isEarlier && h('div', 'quiet', `from ${runName(side.run)}`),
      ]),
      was && is ? judged(formatMove(was.value, is.value), toneOf(series, was, is)) : `only in ${is ? 'new' : 'old'}`,
    ]),
    csvButton('comparison', csv),
  ];
}

/** @param {ListedRun[]} runs @param {string[]} names */
function sidePicker(runs, names) {
  const recent = [...runs].sort((a, b) => byName(b.date, a.date)).slice(0, SUGGESTED_COMMITS);
  const options = grouped(recent, commitOrKey).map(([run]) =>
    new Option([run.date, run.place, run.subject.slice(0, 50)].filter(Boolean).join(' · '), commitOrKey(run)));
  const inputs = names.map((value) => h('input', { value, placeholder: 'a commit or a run id', spellcheck: false }));
  for (const input of inputs) input.setAttribute('list', 'ghbench-commits');
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    refine({ old: inputs[0].value, new: inputs[1].value });
  };
  return h('form', { className: 'controls', onsubmit },
    inputs.map((input, n) => h('label', '', h('span', '', n ? 'New' : 'Old'), input)),
    h('button', '', 'Compare'),
    h('datalist', { id: 'ghbench-commits' }, options));
}

/** @param {string[]} asked @param {number} which */
async function noSuchSide(asked, which) {
  /** @type {string[][]} */
  const unmeasured = await load('unmeasured');
  const nearest = unmeasured.find((commits) => commits.includes(asked[which].slice(0, 7).toLowerCase()))?.[0];
  const [old, now] = asked.map((name, n) => (n === which ? nearest : name));
  return h('p', { role: 'alert' }, `There is no stored run or commit “${asked[which]}”. `,
    nearest ? 'The last measured commit before it is ' : 'Choose another above, or ',
    link({ view: 'compare', old, new: now }, nearest ?? 'let the page choose'), '.');
}

/** @param {string[]} asked @param {number} which @param {Side[]} sides */
function whichSide(asked, which, sides) {
  const choices = sides.slice(0, CHOICES_OF_A_COMMIT).map(({ name }) => {
    const [old, now] = asked.map((each, n) => (n === which ? name : each));
    return link({ view: 'compare', old, new: now }, name);
  });
  return h('p', { role: 'alert' }, `“${asked[which]}” is the start of ${counted(sides.length, 'commit')}. `,
    'Type more of it, or choose: ', dotted(...choices));
}

/** The run with this id, or else each commit that starts so. @param {ListedRun[]} runs @param {string} name */
function findSides(runs, name) {
  const [named, sha] = [runs.find((run) => run.key === name), name.toLowerCase()];
  if (named) return [{ name, runs: [named] }];
  const matching = runs.filter(({ commit }) => isSameCommit(commit, sha));
  const commits = grouped(matching, (run) => run.commit).map(([run]) => run);
  return commits
    .filter((run) => !commits.some((other) => other !== run && other.commit.startsWith(run.commit)))
    .map((run) => sideOf(runs, run));
}

/** Either may be abbreviated. @param {string} one @param {string} other */
function isSameCommit(one, other) {
  return Boolean(one && other) && (one.startsWith(other) || other.startsWith(one));
}

/**
 * The runs of its commit. Those outside trunk count only where trunk has none.
 * @param {ListedRun[]} runs @param {ListedRun} run @returns {Side}
 */
function sideOf(runs, run) {
  const own = runs.filter((each) => each === run || isSameCommit(each.commit, run.commit));
  const preferred = [own.filter((each) => !each.place), own.filter((each) => !each.place.startsWith('excluded'))];
  return { name: commitOrKey(run), runs: preferred.find((some) => some.length) ?? own };
}

/**
 * The nearest earlier commit of trunk that has one of its series, and so the same testbed.
 * @param {ListedRun[]} runs @param {Side} now @param {Map<number, Reading>} news @returns {Promise<Side>}
 */
async function sideBefore(runs, now, news) {
  const trunk = runs.filter((run) => !run.place);
  const [first] = now.runs;
  const earlier = first.place ? trunk.filter((run) => run.date <= first.date) : trunk.slice(0, trunk.indexOf(first));
  /** @param {ListedRun} run */
  const sideAt = (run) => (run.commit === first.commit ? { name: run.key, runs: [run] } : sideOf(runs, run));
  for (const run of earlier.slice(-RUNS_LOOKED_BACK).reverse()) {
    const values = await valuesOf({ name: run.key, runs: [run] });
    if ([...values.keys()].some((series) => news.has(series))) return sideAt(run);
  }
  return sideAt(earlier.at(-1) ?? first);
}

/**
 * A commit's values. Testbeds may run in turn, so a wanted series that it lacks has its last value before it.
 * @param {ListedRun[]} runs @param {Side} side @param {Map<number, Reading>} wanted
 */
async function withEarlierValues(runs, side, wanted) {
  const [values, [first]] = [await valuesOf(side), side.runs];
  const lacking = [...wanted.keys()].filter((series) => !values.has(series));
  if (!lacking.length || first.place || side.name === first.key) return values;
  const earlier = runs.slice(0, runs.indexOf(first)).slice(-RUNS_LOOKED_BACK);
  const readings = await Promise.all(earlier.map((run) => valuesOf({ name: run.key, runs: [run] })));
  for (const series of lacking) {
    const at = readings.findLastIndex((each) => each.has(series));
    const reading = readings[at]?.get(series);
    if (reading) values.set(series, { ...reading, isEarlier: true });
  }
  return values;
}

/** @param {Side} side @returns {Promise<Map<number, Reading>>} the newest value of each series */
async function valuesOf({ runs }) {
  const shards = await Promise.all(runs.map(async (run) => {
    /** @type {ShardData[]} */
    const own = new Map(await load(run.file)).get(run.key);
    return own.map((shard) => ({ ...shard, run }));
  }));
  return new Map(shards.flat().flatMap(({ environment, disturbed, run, ...shard }) => {
    const [values, deviations] = [shard.values, shard.deviations].map(unpack);
    return unpackGaps(shard.series).map((series, row) => {
      const reading = { value: values[row], deviation: deviations[row], disturbed: disturbed[row], environment, run };
      return /** @type {const} */ ([series, reading]);
    }).filter(([, { value }]) => !Number.isNaN(value));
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
