// Pull requests: the list, and what the checks said of one of them.

const MEANS_IN_THE_LIST = 3;

/** @type {View} */
async function pullRequestsView() {
  /** @type {ListedPullRequest[]} */
  const pulls = await load('prs');
  if (!pulls.length) {
    return h('p', 'quiet', withCode('No run of a pull request is stored. Its job stores one only with '
      + 'the permission `contents: write`, and without `record: false`.'));
  }
  const headings = ['pull request', 'its latest commit', 'mean change', '>commits'];
  return [
    h('h2', '', counted(pulls.length, 'pull request')),
    table(headings, pulls, ({ number, commits, latest }) => [
      [link({ view: 'pr', number }, `#${number} ${latest.run.subject}`), h('div', 'quiet', latest.run.date)],
      verdictLines(latest),
      latest.means.slice(0, MEANS_IN_THE_LIST)
        .map(([metric, change]) => h('div', '', `${metric} ${formatChange(change)}`)),
      String(commits),
    ]),
  ];
}

/** @param {ProposedCommit} commit */
function verdictLines({ checks }) {
  return worstFirst(checks).map((check) => h('div', '', checkLine(check, checks.length > 1)));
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
  const commits = await load(`prs/${number}`);
  const shown = commits.find(({ keys }) => keys.includes(query.get('run') ?? '')) ?? commits[commits.length - 1];
  const rows = shown.changes
    .map(([number, value, change, verdict]) =>
      ({ series: overview.series[number], value, change, verdict, size: change == null ? -1 : sizeOf(1, 1 + change) }))
    .sort(largestGatedFirst);
  /** @type {[string, string][]} */
  const choices = commits.map(({ run }) => [run.key, `${runName(run)} · ${run.date}`]);
  const csv = async () => [
    [...SERIES_HEADINGS, 'value', 'change', 'verdict'],
    ...rows.map(({ series, value, change, verdict }) => [...seriesCells(series), value, change, verdict]),
    ...shown.failed.map(([name, status]) =>
      [...SERIES_HEADINGS.map((heading) => (heading === 'benchmark' ? name : '')), null, null, status]),
  ];
  const isJudged = shown.checks.every((check) => check.is_judged);
  const everySeries = table(['series', '>value', '>change', 'verdict'], rows, ({ series, value, change, verdict }) => [
    seriesLink(overview, series),
    formatValue(value, series.unit),
    formatChange(change),
    h('span', verdict ?? 'quiet', verdict ?? (series.gate && !isJudged ? 'not judged' : 'not gated')),
  ]);
  const trunk = shown.base && link(comparisonOf(shown.base, shown.run), `trunk at ${runName(shown.base)}`);
  return [
    h('h2', '', 'Pull request ', repositoryLink(overview, `pull/${number}`, `#${number}`)),
    h('p', '', runLine(overview, shown.run), shown.branch && h('span', 'quiet', ` · branch ${shown.branch}`)),
    h('div', 'controls', chooser('Commit', 'run', choices.reverse(), shown.run.key), csvButton(`pr-${number}`, csv)),
    worstFirst(shown.checks).map((check) => h('div', `card state-${check.state}`,
      h('p', '', checkLine(check, shown.checks.length > 1)),
      !check.is_judged && h('p', 'quiet', 'No check stored a verdict with this run. A paired series shows what its ',
        'launches found. Any other shows its change from trunk.'),
      check.accept_label && h('p', '', 'If this is intended, add the label ', h('code', '', check.accept_label),
        ' to the pull request, and run the check again.'),
      reportOf(check.report, 'h3'))),
    folded(`All ${counted(rows.length, 'series')}, with links to their history`, [
      bullets(shown.failed.map(([name, status]) => `${name}: ${status}`), 'problems'), everySeries], !isJudged),
    trunk && h('p', '', 'Compare it with ', trunk, '.'),
    commits.length > 1 && [h('h3', '', 'Mean change, commit by commit'), commitCharts(overview, commits)],
  ];
}

/** A line for each metric's geometric mean. @param {Overview} overview @param {ProposedCommit[]} commits */
function commitCharts(overview, commits) {
  const means = commits.map((commit) => new Map(commit.means));
  const metrics = [...new Set(means.flatMap((each) => [...each.keys()]))];
  return inChartfuls(metrics).map((page) => lazyChart(async () => ({
    title: 'The mean change of each metric, over the commits',
    unit: null,
    xs: commits.map((_, place) => place),
    lines: page.map((metric) => ({ label: metric, values: means.map((each) => each.get(metric) ?? null) })),
    tick: (place) => (commits[place] ? runName(commits[place].run) : ''),
    describe: async (place) => [runLine(overview, commits[place].run), verdictLines(commits[place])],
    open: (place) => refine({ run: commits[place].run.key }),
  })));
}
