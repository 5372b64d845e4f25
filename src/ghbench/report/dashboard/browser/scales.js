// The ranges and ticks of a chart's axes.

const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5].flatMap((power) => [power, 2 * power, 5 * power]);
const POWERS_OF_TWO = Array.from({ length: 70 }, (_, n) => 2 ** (n - 6));
// Noise of a tenth of a percent should not fill the chart.
const LEAST_SPAN = 0.04;

/**
 * @param {ChartPlan} plan @param {number | null} min @param {number | null} max
 * @returns {[number, number]}
 */
function valueRange(plan, min, max) {
  const [first, last] = shownRange(plan);
  const marked = (plan.marks ?? []).filter(({ x }) => first <= x && x <= last).flatMap(({ y }) => y ?? []);
  // A disturbed value may be far off. It sets the range only where there is no other.
  const ends = min == null || max == null ? marked : [min, max, ...(plan.unit == null ? [0] : [])];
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
