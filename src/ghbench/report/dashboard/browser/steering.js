// A chart's answers to the mouse, a finger and the keyboard.

const LEAST_DRAG = 6;

/** @param {uPlot} plot @param {ChartPlan} plan @param {HTMLElement} canvas */
function steer(plot, plan, canvas) {
  const { xs, zoom } = plan;
  const last = xs.length - 1;

  /** @param {number} from @param {number} to */
  const zoomTo = (from, to, isPan = false) => {
    if (!zoom) return;
    const [least, most] = zoom.all ?? [xs[0], xs[last]];
    const [first, end] = [Math.max(least, Math.round(from)), Math.min(most, Math.round(to))];
    if (first < end) zoom.set(first > least || end < most ? [first, end] : zoom.all, isPan);
  };
  /** @param {number} wanted */
  const moveTo = (wanted) => {
    const x = xs[Math.max(0, Math.min(last, wanted))];
    const [from, to] = zoom?.range ?? [x, x];
    const shift = Math.max(0, x - to) + Math.min(0, x - from);
    if (shift) zoomTo(from + shift, to + shift, true);
    // uPlot takes a new range at the end of the task.
    queueMicrotask(() => plot.setCursor({ left: plot.valToPos(x, 'x'), top: 0 }));
  };

  let pressedAt = 0;
  plot.over.addEventListener('pointerdown', (press) => (pressedAt = press.offsetX));
  const unselect = () => plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
  /** uPlot follows only a mouse. @param {PointerEvent} finger */
  const sweptBy = ({ offsetX: x }) =>
    ({ left: Math.min(pressedAt, x), width: Math.abs(x - pressedAt), top: 0, height: plot.over.clientHeight });
  plot.over.addEventListener('pointermove', (move) => {
    if (zoom && move.pointerType === 'touch') plot.setSelect(sweptBy(move), false);
  });
  plot.over.addEventListener('pointercancel', unselect);
  plot.over.addEventListener('pointerup', (release) => {
    if (release.button) return;
    const [place, isDrag] = [plot.posToIdx(release.offsetX), Math.abs(release.offsetX - pressedAt) >= LEAST_DRAG];
    if (release.pointerType !== 'touch') {
      if (!isDrag) plan.open?.(xs[place]);
    } else if (isDrag) {
      plot.setSelect(sweptBy(release));
    } else {
      unselect();
      moveTo(place); // a finger cannot hover, so its tap shows the run, with a link to the commit
    }
  });
  plot.hooks.setSelect = [({ select: { left, width } }) => {
    if (width >= LEAST_DRAG) zoomTo(plot.posToVal(left, 'x'), plot.posToVal(left + width, 'x'));
    unselect();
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
