// What a view shows, as a CSV file.

const SERIES_HEADINGS = ['suite', 'benchmark', 'params', 'metric', 'testbed', 'unit'];

/** @param {Series} series */
function seriesCells(series) {
  const params = series.params.map((param) => param.join('=')).join(' ');
  return [series.suite, series.benchmark, params, series.metric, series.testbed, series.unit];
}

/** An apostrophe keeps a spreadsheet from running text as a formula. @param {unknown} value */
function csvCell(value) {
  if (typeof value !== 'string') return Number.isFinite(value) ? String(value) : '';
  const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {string} name @param {() => Promise<unknown[][]>} rows */
function csvButton(name, rows) {
  const problem = h('span', '');
  const download = async () => {
    const lines = (await rows()).map((row) => `${row.map(csvCell).join(',')}\n`);
    const href = URL.createObjectURL(new Blob(lines, { type: 'text/csv' }));
    h('a', { href, download: `${name}.csv` }).click();
    URL.revokeObjectURL(href);
  };
  return [button('Download CSV', async () => fill(problem, await download().then(() => null, failure))), problem];
}
