// Numbers and names as people read them. The units are scaled as in model/units.py.

const TIME_UNITS = ['ps', 'ns', 'µs', 'ms', 's'];
const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const byName = new Intl.Collator('en', { numeric: true }).compare;

/** @param {number} magnitude @param {string} unit @returns {[divisor: number, unit: string]} */
function displayScale(magnitude, unit) {
  const base = unit.split('/')[0];
  /** @type {[number, string][]} */
  let steps = [];
  if (base === 's') steps = TIME_UNITS.map((name, n) => [1000 ** (n - 4), name]);
  else if (unit === 'B') steps = SIZE_UNITS.map((name, n) => [1024 ** n, name]);
  else if (['B', 'FLOP', 'J'].includes(base)) {
    steps = ['', ...'kMGTP'].map((prefix, n) => [1000 ** n, prefix + base]);
  }
  if (!steps.length || !magnitude) return [1, unit === 'x' ? '×' : unit];
  const [divisor, name] = steps.filter(([size]) => size <= Math.abs(magnitude)).pop() ?? steps[0];
  return [divisor, name + unit.slice(base.length)];
}

/** @param {number} value */
function formatNumber(value, digits = 4) {
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e12)) return value.toExponential(digits - 1);
  const isWhole = size >= 10 ** digits;
  const rounding = isWhole ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits };
  return (value || 0).toLocaleString('en', rounding);
}

/** @param {number | null | undefined} value @param {string} unit @param {number | null} [spread] */
function formatValue(value, unit, spread) {
  if (value == null || Number.isNaN(value)) return '–';
  const [divisor, name] = displayScale(value, unit);
  const noise = spread ? ` ± ${formatNumber(spread / divisor, 2)}` : '';
  return `${formatNumber(value / divisor)}${noise} ${name}`.trim();
}

/** @param {number | null} change */
function formatChange(change) {
  if (change == null) return '–';
  const size = Math.abs(100 * change);
  return `${size < 0.05 ? '' : change < 0 ? '−' : '+'}${size < 1000 ? size.toFixed(1) : formatNumber(size, 3)}%`;
}

/** Its sign is that of the move, also below zero. @param {number} old @param {number} now */
function changeOf(old, now) {
  const change = old === now ? 0 : (now - old) / Math.abs(old);
  return Number.isFinite(change) ? change : null;
}

/** @param {number} old @param {number} now */
function formatMove(old, now) {
  return old || !now ? formatChange(changeOf(old, now)) : 'from 0';
}

/**
 * A halved throughput is as large as a doubled time. Nothing is larger than a move to, from or across zero.
 * @param {number} old @param {number} now
 */
function sizeOf(old, now) {
  if (old === now) return 0;
  return Math.sign(old) === Math.sign(now) ? Math.abs(Math.log(now / old)) : Number.MAX_VALUE;
}

/** @typedef {{series: Series, size: number}} Sized */

/** @param {Sized} a @param {Sized} b */
function largestGatedFirst(a, b) {
  return +b.series.gate - +a.series.gate || b.size - a.size;
}

/** The verdict on a change, in a word as well as a colour. @param {string} text @param {string} verdict */
function judged(text, verdict) {
  const word = { regressed: ' worse', improved: ' better' }[verdict];
  return h('span', verdict, word ? [h('strong', '', text), word] : text);
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 || noun.endsWith('s') ? '' : 's'}`;
}

/** @param {Series} series */
function caseName(series) {
  return [series.benchmark, ...series.params.map((param) => param.join('='))].join(' ');
}

/** @param {Counts} counts @returns {Child} */
function tally(counts) {
  const order = ['regressed', 'improved', 'changed', 'unchanged', 'inconclusive'];
  const words = [...new Set([...order, ...Object.keys(counts)])].filter((word) => counts[word]);
  return dotted(...words.map((word) => h('span', word, `${counts[word]} ${word}`)));
}
