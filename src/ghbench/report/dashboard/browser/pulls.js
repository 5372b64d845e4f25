// Pull requests: the list, and what one of them changed.

const MEANS_IN_THE_LIST = 3;

/** @type {View} */
async function pullRequestsView() {
  /** @type {ListedPullRequest[]} */
  const pulls = await load('prs');
  if (!pulls.length) return h('p', 'quiet', 'No run of a pull request is stored.');
  return [
    h('h2', '', counted(pulls.length, 'pull request')),
    table(['pull request', 'latest run', 'geometric mean', '>runs'], pulls, ({ number, runs, latest }) => [
      [link({ view: 'pr', number }, `#${number}`), ' ', latest.run.subject, h('div', 'quiet', latest.run.date)],
      totals(latest),
      latest.means.slice(0, MEANS_IN_THE_LIST)
        .map(([metric, change]) => h('div', '', `${metric} ${formatChange(change)}`)),
      String(runs),
    ]),
  ];
}

/** @param {ProposedRun} run */
function totals({ problems, counts }) {
  return dotted(problems.length > 0 && h('span', 'regressed', `${problems.length} failed or missing`), tally(counts));
}

/** @type {View} */
async function pullRequestView(query, overview) {
  const number = Number(query.get('number'));
  /** @type {ListedPullRequest[]} */
  const pulls = await load('prs');
  if (!pulls.some((pull) => pull.number === number)) {
    throw new Error(`No run of pull request ${number} is here. The site may not have been deployed since.`);
  }
  /** @type {ProposedChanges[]} */
  const runs = await load(`prs/${number}`);
  const shown = runs.find(({ run }) => run.key === query.get('run')) ?? runs[runs.length - 1];
  const rows = shown.changes
    .map(([series, value, change, verdict]) => ({ series: overview.series[series], value, change, verdict }))
    .sort(largestGatedFirst);
  /** @type {[string, string][]} */
  const choices = runs.map(({ run }) => [run.key, `${runName(run)} · ${run.date}`]);
  const csv = async () => [
    [...SERIES_HEADINGS, 'value', 'change', 'verdict'],
    ...rows.map(({ series, value, change, verdict }) => [...seriesCells(series), value, change, verdict]),
  ];
  const isBad = shown.problems.length || shown.counts.regressed || shown.counts.missing;
  const trunk = shown.base
    && link({ view: 'compare', old: shown.base.key, new: shown.run.key }, `trunk at ${runName(shown.base)}`);
  return [
    h('h2', '', 'Pull request ', repositoryLink(overview, `pull/${number}`, `#${number}`)),
    h('div', 'controls', chooser('Run', 'run', choices.reverse(), shown.run.key), csvButton(`pr-${number}`, csv)),
    h('div', `card ${isBad ? 'bad' : ''}`,
      h('strong', '', totals(shown)),
      h('p', '', runLine(overview, shown.run)),
      bullets(shown.problems, 'problems'),
      shown.counts['not paired'] > 0
        && h('p', 'quiet', 'What was not paired has no verdict. ', trunk && ['Its change is from ', trunk, '.'])),
    runs.length > 1 && [h('h3', '', 'Change from the base, over its commits'), commitCharts(overview, runs)],
    grouped(rows, ({ series }) => series.metric).map((own) => {
      const { metric } = own[0].series;
      const mean = new Map(shown.means).get(metric) ?? null;
      return [
        h('h3', '', metric, ' ', own.length > 1 && h('span', 'quiet', `${formatChange(mean)} in the mean`)),
        table(['series', '>value', '>change', 'verdict'], own, ({ series, value, change, verdict }) => [
          seriesLink(overview, series),
          formatValue(value, series.unit),
          h('span', verdict ?? '', formatChange(change)),
          series.gate ? h('span', verdict ?? 'quiet', verdict ?? 'not paired') : h('span', 'quiet', 'not gated'),
        ]),
      ];
    }),
  ];
}

/** A line for each metric's geometric mean. @param {Overview} overview @param {ProposedRun[]} runs */
function commitCharts(overview, runs) {
  const means = runs.map((run) => new Map(run.means));
  const metrics = [...new Set(means.flatMap((each) => [...each.keys()]))];
  return inChartfuls(metrics).map((page) => lazyChart(async () => ({
    title: 'The mean change of each metric, over the commits',
    unit: null,
    xs: runs.map((_, place) => place),
    lines: page.map((metric) => ({ label: metric, values: means.map((each) => each.get(metric) ?? null) })),
    tick: (place) => (runs[place] ? runName(runs[place].run) : ''),
    describe: async (place) => dotted(runLine(overview, runs[place].run), totals(runs[place])),
    open: (place) => refine({ run: runs[place].run.key }),
  })));
}
