// A chart's answers to the mouse, a finger and the keyboard.

const LEAST_DRAG = 6;

/** @param {uPlot} plot @param {ChartPlan} plan @param {HTMLElement} canvas */
function steer(plot, plan, canvas) {
  const { xs, zoom } = plan;
  const last = xs.length - 1;

  /** @param {number} from @param {number} to */
  const zoomTo = (from, to) => {
    const [first, end] = [Math.max(xs[0], Math.round(from)), Math.min(xs[last], Math.round(to))];
    if (first < end) zoom?.set(first > xs[0] || end < xs[last] ? [first, end] : null);
  };
  /** @param {number} wanted */
  const moveTo = (wanted) => {
    const x = xs[Math.max(0, Math.min(last, wanted))];
    const [from, to] = zoom?.range ?? [x, x];
    const shift = Math.max(0, x - to) + Math.min(0, x - from);
    if (shift) zoomTo(from + shift, to + shift);
    // uPlot takes a new range at the end of the task.
    queueMicrotask(() => plot.setCursor({ left: plot.valToPos(x, 'x'), top: 0 }));
  };

  let pressedAt = 0;
  plot.over.addEventListener('pointerdown', (press) => (pressedAt = press.offsetX));
  plot.over.addEventListener('pointerup', (release) => {
    if (release.button) return;
    const place = plot.posToIdx(release.offsetX);
    // A finger cannot hover, so its tap shows the run, with a link to the commit.
    if (release.pointerType === 'touch') moveTo(place);
    else if (Math.abs(release.offsetX - pressedAt) < LEAST_DRAG) plan.open?.(xs[place]);
  });
  plot.hooks.setSelect = [({ select: { left, width } }) => {
    if (width >= LEAST_DRAG) zoomTo(plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x'));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  }];

  canvas.onkeydown = (press) => {
    const [from, to] = zoom?.range ?? [xs[0], xs[last]];
    const end = Math.max(0, xs.findLastIndex((x) => x <= to));
    const place = plot.cursor.idx;
    const x = xs[place ?? end];
    /** @param {number} factor */
    const scale = (factor) => () => {
      zoomTo(x - (x - from + 0.5) * factor, x + (to - x + 0.5) * factor);
      moveTo(place ?? end);
    };
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => moveTo(place == null ? end : place - 1),
      ArrowRight: () => moveTo(place == null ? end : place + 1),
      Home: () => moveTo(0),
      End: () => moveTo(last),
      '+': scale(0.5),
      '-': scale(2),
      Escape: () => zoom?.set(null),
      Enter: () => plan.open?.(x),
    };
    if (press.ctrlKey || press.metaKey || press.altKey || !actions[press.key]) return;
    press.preventDefault();
    actions[press.key]();
  };
}
