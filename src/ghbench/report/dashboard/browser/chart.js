// A line chart with its legend. It loads its data, and uPlot, when it comes into view.

// Each shows on white and on black.
const COLOURS = ['#2f7ed8', '#e8830c', '#17a589', '#c45ab3', '#8a9a1b', '#8f6ff0', '#d9534f', '#8c8c8c'];
const CHART_HEIGHT = 260;
const LOGARITHMIC_FROM = 10;
const ROOM_FOR_A_DOT = 10;
const RESTING_MILLISECONDS = 150;
/** @type {Map<uPlot, ChartPlan>} */
const charts = new Map();
const chartSizes = new ResizeObserver(() => {
  for (const plot of charts.keys()) {
    const width = plot.root.parentElement?.clientWidth;
    if (width && width !== plot.width) plot.setSize({ width, height: CHART_HEIGHT });
  }
});

/** @template Item @param {Item[]} items */
function inChartfuls(items) {
  const size = COLOURS.length;
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) => items.slice(n * size, (n + 1) * size));
}

/** @param {() => Promise<ChartPlan>} prepare */
function lazyChart(prepare) {
  const figure = h('figure', { className: 'chart', tabIndex: -1 });
  const watcher = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    try {
      const [plan] = await Promise.all([prepare(), runScript('uplot.js')]);
      if (figure.isConnected) drawChart(figure, plan);
    } catch (error) {
      fill(figure, failure(error));
    }
  }, { rootMargin: '100px' });
  watcher.observe(figure);
  return figure;
}

function closeCharts() {
  for (const plot of charts.keys()) plot.destroy();
  charts.clear();
  chartSizes.disconnect();
}

function redrawCharts() {
  for (const [plot, plan] of charts) {
    const [min, max] = shownRange(plan);
    plot.setScale('x', { min, max });
  }
}

/** @param {ChartPlan} plan @returns {[number, number]} */
function shownRange({ xs, zoom }) {
  const [first, last] = zoom?.range ?? [xs[0], xs[xs.length - 1]];
  const margin = Math.max(0.3, (last - first) / 100);
  return [first - margin, last + margin];
}

/** @param {HTMLElement} figure @param {ChartPlan} plan */
function drawChart(figure, plan) {
  const canvas = h('div', { className: 'canvas', tabIndex: 0, role: 'img', ariaLabel: plan.title });
  const caption = h('figcaption', { ariaLive: 'polite' }, plan.summary);
  const readings = plan.lines.map(() => h('span', 'number'));
  const legend = plan.lines.map((line, n) => {
    const swatch = h('span', 'swatch', plan.lines.length > 1 && String(n + 1));
    swatch.style.background = COLOURS[n];
    return h('div', '', swatch, readings[n], h('span', 'label', line.label));
  });
  fill(figure, canvas, h('div', 'legend', legend), caption);
  if (document.activeElement === figure) canvas.focus({ preventScroll: true });

  /** Without a place, each line's last value in the shown range. @param {number} [place] */
  const read = (place) => plan.lines.forEach(({ values, deviations }, n) => {
    const [, end] = shownRange(plan);
    const at = place ?? values.findLastIndex((value, p) => value != null && plan.xs[p] <= end);
    readings[n].textContent = plotted(plan, values[at], deviations?.[at]);
  });
  read();
  let described = -1;
  let resting = 0;
  /** @param {number} place */
  const describe = async (place) => {
    if (place === described) return;
    described = place;
    const text = await plan.describe(plan.xs[place]).catch(failure);
    if (place === described) fill(caption, text);
  };
  /** The caption waits for the cursor to rest, or the way to its links would change it. @param {uPlot} plot */
  const followCursor = ({ cursor: { idx: place } }) => {
    clearTimeout(resting);
    read(place ?? (described < 0 ? undefined : described));
    if (place != null) resting = setTimeout(describe, RESTING_MILLISECONDS, place);
  };
  const options = chartOptions(plan, canvas);
  options.hooks = {
    setCursor: [followCursor],
    setScale: [() => described < 0 && read()],
    drawAxes: [(plot) => drawBands(plot, plan)],
    draw: [(plot) => drawMarks(plot, plan), (plot) => drawLineNumbers(plot, plan)],
  };
  const plot = new uPlot(options, [plan.xs, ...plan.lines.map((line) => line.values)], canvas);
  charts.set(plot, plan);
  chartSizes.observe(canvas);
  steer(plot, plan, canvas);
}

/** @param {ChartPlan} plan @param {HTMLElement} canvas @returns {uPlot.Options} */
function chartOptions(plan, canvas) {
  const values = plan.lines.flatMap((line) => line.values).flatMap((value) => value ?? []).sort((a, b) => a - b);
  // A few spikes do not make it logarithmic.
  const [low, high] = [0.05, 0.95].map((share) => values[Math.floor(share * values.length)]);
  const isLogarithmic = values[0] > 0 && high / low > LOGARITHMIC_FROM && plan.unit != null;
  /** @returns {[number, number]} */
  const logarithmicRange = () => {
    const [min = low, max = high] = extremes(plan);
    return [min / 1.3, max * 1.3];
  };
  const faint = { stroke: '#8883', width: 1 };
  const stroke = () => getComputedStyle(canvas).color;
  const axis = { stroke, font: '12px system-ui, sans-serif', grid: faint, ticks: faint };
  /** @param {number} x @param {number} n @param {number[]} all */
  const tick = (x, n, all) => (n && plan.tick(x) === plan.tick(all[n - 1]) ? '' : plan.tick(x));
  const longestTick = Math.max(...[plan.xs[0], plan.xs[plan.xs.length - 1]].map((x) => plan.tick(x).length));
  return {
    width: canvas.clientWidth,
    height: CHART_HEIGHT,
    padding: [14, Math.max(18, 3.6 * longestTick), 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: Boolean(plan.zoom), setScale: false }, bind: { dblclick: () => null } },
    scales: {
      x: { time: false, range: () => shownRange(plan) },
      y: isLogarithmic
        ? { distr: 3, range: logarithmicRange }
        : { range: () => valueRange(plan) },
    },
    axes: [
      {
        ...axis,
        size: 30,
        splits: (plot, _, min, max) => wholeTicks(min, max, (plot.width - 100) / (7 * longestTick + 20)),
        values: (_, xs) => xs.map(tick),
      },
      {
        ...axis,
        size: (_, labels) => 22 + 6.6 * Math.max(2, ...(labels ?? []).map((label) => label.length)),
        values: (_, ys) => ys.map((y) => (y == null ? '' : plotted(plan, y))),
        ...(plan.unit === 'B' && { incrs: POWERS_OF_TWO }),
        ...(isLogarithmic && { splits: (_, __, min, max) => roundValues(min, max, plan.unit), filter: (_, ys) => ys }),
      },
    ],
    series: [{}, ...plan.lines.map((_, n) => lineOptions(COLOURS[n]))],
  };
}

/** @param {ChartPlan} plan @param {number | null} value @param {number | null} [spread] */
function plotted({ unit }, value, spread) {
  return unit == null ? formatChange(value) : formatValue(value, unit, spread);
}

/** @param {string} colour @returns {uPlot.Series} */
function lineOptions(colour) {
  /** @param {uPlot} plot @param {number} _ @param {number} first @param {number} last */
  const show = (plot, _, first, last) => (last - first) * ROOM_FOR_A_DOT < plot.width;
  /** Out to the nearest values, which in a sparse line lie far beyond the range. @type {uPlot.Series.PathBuilder} */
  const paths = (plot, line, first, last) => {
    const values = Array.from(plot.data[line]);
    const from = values.findLastIndex((value, n) => n <= first && value != null);
    const to = values.findIndex((value, n) => n >= last && value != null);
    return uPlot.paths.linear?.()(plot, line, from < 0 ? first : from, to < 0 ? last : to) ?? null;
  };
  return { stroke: colour, width: 1.5, spanGaps: true, paths, points: { show, size: 5, fill: colour } };
}
