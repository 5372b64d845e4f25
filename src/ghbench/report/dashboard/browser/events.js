// Events: the series that stepped at one moment, and what else changed then.

const STEPS_ON_A_CARD = 4;
const EVENTS_AT_FIRST = 30;
const RUNS_AROUND_AN_EVENT = 60;

/** @type {View} */
async function eventsView(query, overview) {
  const order = query.get('order') ?? '';
  /** @type {TrunkEvent[]} */
  let events = await load('events');
  if (order) {
    /** @param {Step} step */
    const weight = (step) => (step.verdict === order ? sizeOf(step.change) : -Infinity);
    events = events
      .filter((event) => event.counts[order] && !event.provisional)
      .map((event) => ({ ...event, steps: [...event.steps].sort((a, b) => weight(b) - weight(a)) }))
      .sort((a, b) => weight(b.steps[0]) - weight(a.steps[0]));
  }
  /** @type {[string, string][]} */
  const orders = [['', 'newest first'], ['regressed', 'largest regressions'], ['improved', 'largest improvements']];
  const cards = h('div', '');
  const more = gradually(cards, events, (event) => eventCard(overview, event), EVENTS_AT_FIRST);
  return [
    h('h2', '', counted(events.length, 'event')),
    h('div', 'controls', chooser('Show', 'order', orders, order)),
    cards,
    more,
  ];
}

/** @type {View} */
async function eventView(query, overview) {
  /** @type {TrunkEvent[]} */
  const events = await load('events');
  const atRun = events.filter(({ after }) => after.key === query.get('after'));
  const event = atRun.find(({ before }) => before.key === query.get('before')) ?? atRun[0];
  if (!event) throw new Error('There is no such event. Later runs may have moved it, or shown that it was noise.');
  const rows = async () => [
    [...SERIES_HEADINGS, 'before', 'after', 'change', 'verdict'],
    ...event.steps.map((s) => [...seriesCells(overview.series[s.series]), s.old, s.new, s.change, s.verdict]),
  ];
  return [eventCard(overview, event, Infinity), csvButton('event', rows)];
}

/** @param {Overview} overview @param {TrunkEvent} event */
function eventCard(overview, event, most = STEPS_ON_A_CARD) {
  const { before, after, counts, alsoChanged } = event;
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  const own = { view: 'event', before: before.key, after: after.key };
  const around = { from: Math.max(0, event.run - RUNS_AROUND_AN_EVENT), to: event.run + RUNS_AROUND_AN_EVENT };
  const tone = event.provisional ? 'open' : counts.regressed ? 'bad' : counts.improved ? 'good' : '';
  const why = 'Too recent to tell from noise. Later runs will confirm it, or it will go.';
  return h('article', `card event ${tone}`,
    h('div', '', h('strong', '', dotted(link(own, after.date.slice(0, 10)), tally(counts))), ' ',
      event.provisional && h('span', { className: 'tag', title: why }, 'provisional'),
      event.paired && h('span', 'tag', 'proven by a paired run')),
    h('p', '', dotted(rangeLink(overview, before, after), after.subject)),
    alsoChanged.length > 0
      && h('div', 'also', 'This changed at the same moment, and may be the cause:', bullets(alsoChanged)),
    table(['series', '>before', '>after', '>change'], event.steps.slice(0, most), (step) => {
      const series = overview.series[step.series];
      return [
        seriesLink(overview, series, around),
        ...[step.old, step.new].map((value) => formatValue(value, series.unit)),
        h('strong', step.verdict, formatChange(step.change)),
      ];
    }),
    h('p', '', dotted(
      total > most && link(own, `All ${total} series`),
      link({ view: 'compare', old: before.key, new: after.key }, 'Compare the two runs'))));
}
