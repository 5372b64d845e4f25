// The range of runs that a benchmark's charts show. Its URL names commits, which stay what they are.

const LINK_ENDS = ['since', 'until'];

/**
 * Where in trunk the link's ends are. Links of release 1.0 have places, in `from` and `to`.
 * @param {URLSearchParams} query @param {number} runs @returns {Promise<(number | undefined)[]>}
 */
async function askedRange(query, runs) {
  if (!LINK_ENDS.some((end) => query.has(end))) {
    return ['from', 'to'].map((end) => (query.has(end) ? Number(query.get(end)) : undefined));
  }
  /** @type {[string[], [string, number][]]} */
  const [names, excluded] = await Promise.all([loadList('places', runs), load('places-excluded')]);
  return LINK_ENDS.map((end) => {
    const name = query.get(end) ?? '';
    const commit = name.startsWith('run-') ? name : name.slice(0, 7);
    const place = [name, commit].map((each) => names.indexOf(each)).find((each) => each >= 0);
    // An excluded run lay just before its place.
    return place ?? (new Map(excluded).get(commit) ?? NaN) - +(end === 'until');
  }).map((place) => (Number.isNaN(place) ? undefined : place));
}

/**
 * A long history starts at its recent runs, and only the files of the range are loaded.
 * @param {URLSearchParams} query @param {number} last @param {number} recentFrom @returns {Promise<Zoom>}
 */
async function sharedZoom(query, last, recentFrom) {
  const [since, until] = await askedRange(query, last + 1);
  const [from, to] = [Math.max(0, since ?? 0), Math.min(last, until ?? last)];
  /** @type {Span | null} */
  const usual = recentFrom ? [recentFrom, last] : null;
  /** @type {Span | null} */
  const range = from < to && (since ?? until) != null ? [from, to] : usual;
  /** @type {Span} */
  const loaded = !range || range[0] >= recentFrom ? [recentFrom, last] : range;
  /** @type {Zoom} */
  const zoom = {
    range,
    loaded,
    all: usual && [0, last],
    async set(wanted, isPan = false) {
      const shown = (zoom.range = wanted ?? usual);
      redrawCharts();
      const [since, until] = await Promise.all((wanted ?? []).map((place) => loadItem('places', place)));
      if (zoom.range !== shown) return;
      remember({ since, until, from: null, to: null }, !isPan);
      const [first, end] = shown ?? [0, last];
      if (first < loaded[0] || end > loaded[1]) await show();
    },
  };
  return zoom;
}
