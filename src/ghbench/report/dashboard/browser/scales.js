// The ranges and ticks of a chart's axes.

const POWERS_OF_TWO = Array.from({ length: 70 }, (_, n) => 2 ** (n - 6));
// Noise of a tenth of a percent should not fill the chart.
const LEAST_SPAN = 0.04;

/** Its values in the shown range, and where it crosses the ends. @param {ChartPlan} plan @param {Line} line */
function shownValues(plan, { values }) {
  const [first, last] = shownRange(plan);
  const points = values.flatMap((y, n) => (y == null ? [] : [{ x: plan.xs[n], y }]));
  /** @param {number} edge */
  const crossing = (edge) => {
    const next = points.findIndex(({ x }) => x > edge);
    const [a, b] = [points[next - 1], points[next]];
    return a && b ? [a.y + ((b.y - a.y) * (edge - a.x)) / (b.x - a.x)] : [];
  };
  const inside = points.filter(({ x }) => first <= x && x <= last).map(({ y }) => y);
  return [...crossing(first), ...inside, ...crossing(last)];
}

/** @param {ChartPlan} plan @returns {number[]} the least and the greatest shown value, if there is any */
function extremes(plan) {
  const values = plan.lines.flatMap((line) => shownValues(plan, line));
  return values.length ? [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b))) : [];
}

/** Evenly spread, with both ends where there are many. @param {number} min @param {number} max @param {number} room */
function wholeTicks(min, max, room) {
  const [first, span] = [Math.ceil(min), Math.floor(max) - Math.ceil(min)];
  const gaps = Math.max(1, Math.floor(room));
  const stride = span > 3 * gaps ? span / gaps : Math.ceil(span / gaps) || 1;
  return Array.from({ length: Math.floor(span / stride + 1e-9) + 1 }, (_, n) => first + Math.round(n * stride));
}

/** @param {ChartPlan} plan @returns {[number, number]} */
function valueRange(plan) {
  const [first, last] = shownRange(plan);
  const marked = (plan.marks ?? []).filter(({ x }) => first <= x && x <= last).flatMap(({ y }) => y ?? []);
  const shown = extremes(plan);
  // A disturbed value may be far off. It sets the range only where there is no other.
  const ends = shown.length ? [...shown, ...(plan.unit == null ? [0] : [])] : marked;
  if (!ends.length) return [0, 1];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const least = plan.unit == null ? LEAST_SPAN : LEAST_SPAN * Math.abs(high) || 1;
  const margin = Math.max(1.2 * (high - low), least) / 2 - (high - low) / 2;
  return [low >= 0 && plan.unit != null ? Math.max(0, low - margin) : low - margin, high + margin];
}

/** The ticks of a logarithmic axis. @param {number} min @param {number} max @param {string | null} unit */
function roundValues(min, max, unit) {
  const base = unit === 'B' ? 2 : 10;
  const [first, last] = [min, max].map((value) => Math.floor(Math.log(value) / Math.log(base)));
  const multiples = base === 10 && last - first < 3 ? [1, 2, 5] : [1];
  const stride = Math.ceil((last - first + 1) / 8);
  const ticks = [];
  for (let power = first; power <= last; power += stride) ticks.push(...multiples.map((m) => m * base ** power));
  return ticks.filter((tick) => min <= tick && tick <= max);
}
