// Links between the views, and to the repository.

/** @param {Query} query */
function address(query) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== '');
  return `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}`;
}

/** @param {Query} query @param {Child[]} children */
function link(query, ...children) {
  return h('a', { href: address(query) }, children);
}

/** @param {Overview} overview @param {string} path @param {string} text */
function repositoryLink(overview, path, text) {
  return overview.repository ? h('a', { href: `${overview.repository}/${path}` }, text) : text;
}

/** @param {RunLabel} run */
function runName(run) {
  return run.commit.slice(0, 7) || `run ${run.key}`;
}

/** What names all the runs of its commit in a comparison. @param {RunLabel} run */
function commitOrKey(run) {
  return run.commit.slice(0, 12) || run.key;
}

/** @param {RunLabel} before @param {RunLabel} after @returns {Query} */
function comparisonOf(before, after) {
  const [old, now] = [before, after].map((run) => (before.commit === after.commit ? run.key : commitOrKey(run)));
  return { view: 'compare', old, new: now };
}

/** @param {RunLabel} run */
function commitPath(run) {
  return `commit/${encodeURIComponent(run.commit)}`;
}

/** @param {Overview} overview @param {RunLabel} run */
function commitLink(overview, run) {
  const name = runName(run);
  return h('span', 'commit', run.commit ? repositoryLink(overview, commitPath(run), name) : name);
}

/** @param {Overview} overview @param {RunLabel} before @param {RunLabel} after */
function rangeLink(overview, before, after) {
  const [old, now] = [before, after].map((run) => encodeURIComponent(run.commit));
  if (old && old === now) return ['no new commit since ', commitLink(overview, after)];
  const text = `${runName(before)}…${runName(after)}`;
  const path = `compare/${old}...${now}`;
  return h('span', 'commit', old && now ? repositoryLink(overview, path, text) : text);
}

/** @param {Overview} overview @param {RunLabel} run */
function runLine(overview, run) {
  return dotted(commitLink(overview, run), run.date && `${run.date} UTC`, run.subject);
}

/** @type {Map<string, boolean>} */
const variation = new Map();

/** Suite and testbed are named only where they vary. @param {Overview} overview @param {Series} series */
function whereabouts(overview, series) {
  return /** @type {const} */ (['suite', 'testbed']).map((field) => {
    const { series: all } = overview;
    if (!variation.has(field)) variation.set(field, all.some((s) => s[field] !== all[0][field]));
    return variation.get(field) ? series[field] : '';
  });
}

/** @param {Overview} overview @param {Series} series */
function fullName(overview, series) {
  const where = whereabouts(overview, series).filter(Boolean).join(', ');
  return `${caseName(series)} ${series.metric}${where && ` (${where})`}`;
}

/** @param {Overview} overview @param {Series} series @param {Query} more */
function seriesLink(overview, series, more = {}) {
  const { benchmark, suite, metric } = series;
  const params = Object.fromEntries(series.params.map(([name, value]) => [`.${name}`, value]));
  const target = { view: 'benchmark', benchmark, suite, metric, ...params, ...more };
  const rest = h('span', 'quiet', dotted(metric !== 'value' && metric, ...whereabouts(overview, series)));
  return [series.last ? link(target, caseName(series)) : caseName(series), ' ', rest];
}
