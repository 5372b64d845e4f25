// Charts of the latest values over a numeric param.

const LEAST_SWEEP = 3;

/** @param {Series[]} own the series of one metric @param {URLSearchParams} query @returns {Child} */
function sweepCharts(own, query) {
  const current = own.filter(({ state }) => !state || state === 'regressed');
  const sweeps = paramNames(current)
    .map((name) => ({ name, values: [...new Set(current.flatMap((series) => paramOf(series, name) ?? []))] }))
    .filter(({ values }) => values.length >= LEAST_SWEEP && values.every((value) => Number.isFinite(+value)))
    .sort((a, b) => b.values.length - a.values.length);
  const sweep = sweeps.find(({ name }) => name === query.get('over')) ?? sweeps[0];
  if (!sweep) return null;
  const { name } = sweep;
  const values = sweep.values.sort((a, b) => +a - +b);
  const swept = current.filter((series) => paramOf(series, name) != null);
  const lines = grouped(swept, (series) => distinction(series, swept, name)).map((line) => ({
    label: distinction(line[0], swept, name) || line[0].benchmark,
    values: values.map((value) => line.find((series) => paramOf(series, name) === value)?.last?.value ?? null),
  }));
  const dates = swept.flatMap((series) => series.last?.old ?? []).sort();
  lines.sort((a, b) => byName(a.label, b.label));
  /** @type {[string, string][]} */
  const choices = sweeps.map((each) => [each.name, each.name]);
  return [
    h('h4', 'controls', sweeps.length > 1 ? chooser('Latest, over', 'over', choices, name) : `Latest, over ${name}`),
    inChartfuls(lines).map((page) => lazyChart(async () => ({
      title: `${own[0].metric} over ${name}`,
      unit: own[0].unit,
      xs: values.map((_, place) => place),
      lines: page,
      tick: (place) => values[place] ?? '',
      describe: async (place) => `${name}=${values[place]}`,
    }))),
    dates.length > 0 && h('p', 'quiet key', `Some values are from earlier commits, the oldest from ${dates[0]}.`),
    h('h4', '', 'Over time'),
  ];
}
