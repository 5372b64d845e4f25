// What a chart shows beside its lines: the spread, steps, environment changes, disturbed values.

/** @type {Record<string, string>} */
const TONES = { regressed: '#e5322d', improved: '#1f9d4c', changed: '#8c8c8c', disturbed: '#d98500' };

/** @param {uPlot} plot @param {ChartPlan} plan */
function drawBands(plot, { xs, lines }) {
  const { ctx, bbox } = plot;
  const floor = plot.scales.y.min ?? 0;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.globalAlpha = 0.18;
  lines.forEach(({ values, deviations }, n) => {
    /** @param {number} sign */
    const edge = (sign) => values.flatMap((value, at) => {
      if (value == null) return [];
      const y = Math.max(floor, value + sign * (deviations?.[at] ?? 0));
      return [[plot.valToPos(xs[at], 'x', true), plot.valToPos(y, 'y', true)]];
    });
    ctx.beginPath();
    for (const [x, y] of [...edge(1), ...edge(-1).reverse()]) ctx.lineTo(x, y);
    ctx.fillStyle = COLOURS[n];
    ctx.fill();
  });
  ctx.restore();
}

/** @param {uPlot} plot @param {ChartPlan} plan */
function drawMarks(plot, { marks = [] }) {
  const { ctx, bbox } = plot;
  const size = 4.5 * devicePixelRatio;
  const [top, bottom] = [bbox.top, bbox.top + bbox.height];
  ctx.save();
  for (const mark of marks) {
    const x = plot.valToPos(mark.x, 'x', true);
    if (x < bbox.left || x > bbox.left + bbox.width) continue;
    const y = Math.min(bottom, Math.max(top, plot.valToPos(mark.y ?? 0, 'y', true)));
    ctx.fillStyle = ctx.strokeStyle = TONES[mark.tone];
    ctx.lineWidth = devicePixelRatio * (mark.kind === 'step' ? 1 : 2);
    ctx.setLineDash(mark.kind === 'step' ? [size, size] : []);
    if (mark.kind === 'step') {
      ctx.stroke(new Path2D(`M${x} ${top}V${bottom}`));
      ctx.fill(new Path2D(`M${x} ${top}${stepShape(mark.tone, size)}z`));
    } else if (mark.kind === 'environment') {
      const reach = 1.5 * size;
      ctx.strokeStyle = COLOURS[mark.line ?? 0];
      ctx.stroke(new Path2D(`M${x} ${y - reach}l${reach} ${reach}l${-reach} ${reach}l${-reach} ${-reach}z`));
    } else {
      for (const side of [size, -size]) ctx.stroke(new Path2D(`M${x - side} ${y - size}L${x + side} ${y + size}`));
    }
  }
  ctx.restore();
}

/** A path from its lowest point. @param {string} verdict @param {number} size */
function stepShape(verdict, size) {
  if (verdict === 'regressed') return `l${size} ${-2 * size}h${-2 * size}`;
  if (verdict === 'improved') return `a${size} ${size} 0 1 0 -0.01 0`;
  return `h${size}v${-2 * size}h${-2 * size}v${2 * size}`;
}

/** Each line ends in its number, so that colour is not needed. @param {uPlot} plot @param {ChartPlan} plan */
function drawLineNumbers(plot, plan) {
  const { ctx, bbox } = plot;
  const size = 11 * devicePixelRatio;
  const ends = plan.lines.flatMap((line, n) => {
    const last = shownValues(plan, line).at(-1);
    return last == null || plan.lines.length < 2 ? [] : [{ n, y: plot.valToPos(last, 'y', true) }];
  });
  ctx.save();
  Object.assign(ctx, { font: `bold ${size}px system-ui, sans-serif`, textAlign: 'left', textBaseline: 'middle' });
  let above = -Infinity;
  for (const { n, y } of ends.sort((a, b) => a.y - b.y)) {
    ctx.fillStyle = COLOURS[n];
    ctx.fillText(String(n + 1), bbox.left + bbox.width + size / 2, (above = Math.max(y, above + size)));
  }
  ctx.restore();
}
