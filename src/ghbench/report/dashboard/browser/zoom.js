// The range of runs that a benchmark's charts show. Its URL names commits, which stay what they are.

const LINK_ENDS = ['since', 'until'];

/** What a link calls each run of trunk, and the way back. */
async function loadPlaces() {
  /** @type {{names: string, excluded: [string, number][]}} */
  const data = await load('places');
  const names = data.names.split(' ');
  /** @param {string} name */
  const placeOf = (name) => {
    const commit = name.startsWith('run-') ? name : name.slice(0, 7);
    const place = [name, commit].map((each) => names.indexOf(each)).find((each) => each >= 0);
    return place ?? new Map(data.excluded).get(commit);
  };
  return { names, placeOf };
}

/** Links of release 1.0 have places, in `from` and `to`. @param {URLSearchParams} query */
async function askedRange(query) {
  if (!LINK_ENDS.some((end) => query.has(end))) {
    return ['from', 'to'].map((end) => (query.has(end) ? Number(query.get(end)) : undefined));
  }
  const { placeOf } = await loadPlaces();
  return LINK_ENDS.map((end) => (query.has(end) ? placeOf(query.get(end) ?? '') : undefined));
}

/**
 * A long history starts at its recent runs, and only the files of the range are loaded.
 * @param {URLSearchParams} query @param {number} last @param {number} recentFrom @returns {Promise<Zoom>}
 */
async function sharedZoom(query, last, recentFrom) {
  const [since, until] = await askedRange(query);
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
      const { names } = await loadPlaces();
      const ends = { since: wanted && names[wanted[0]], until: wanted && names[wanted[1]], from: null, to: null };
      remember(ends, !isPan);
      const [first, end] = shown ?? [0, last];
      if (first < loaded[0] || end > loaded[1]) await show();
    },
  };
  return zoom;
}
