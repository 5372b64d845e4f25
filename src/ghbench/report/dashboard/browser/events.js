// Events: the series that stepped at one moment, and what else changed then.

const STEPS_ON_A_CARD = 4;
const EVENTS_AT_FIRST = 30;

/** @type {View} */
async function eventsView(query, overview) {
  const order = query.get('order') ?? '';
  /** @type {TrunkEvent[]} */
  let events = (await loadList('events', overview.eventCount)).reverse();
  if (order) {
    /** @param {Step} a @param {Step} b */
    const worseFirst = (a, b) => +(b.verdict === order) - +(a.verdict === order)
      || +!b.accepted - +!a.accepted || largestGatedFirst(sized(overview, a), sized(overview, b));
    events = events
      .filter((event) => event.counts[order])
      .map((event) => ({ ...event, steps: [...event.steps].sort(worseFirst) }))
      .sort((a, b) => worseFirst(a.steps[0], b.steps[0]));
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

/** @param {Overview} overview @param {Step} step @returns {Sized} */
function sized(overview, step) {
  return { series: overview.series[step.series], size: sizeOf(step.old, step.new) };
}

/** @type {View} */
async function eventView(query, overview) {
  /** @type {TrunkEvent[]} */
  const events = (await loadList('events', overview.eventCount)).reverse();
  const atRun = events.filter(({ after }) => after.key === query.get('after'));
  const event = atRun.find(({ steps }) => steps.some((step) => overview.series[step.series].id === query.get('series')))
    ?? atRun.find(({ before }) => before.key === query.get('before')) ?? atRun[0];
  if (!event) throw new Error('There is no such event. Later runs may have moved it, or shown that it was noise.');
  const rows = async () => [
    [...SERIES_HEADINGS, 'before', 'after', 'change', 'verdict', 'old_commit', 'new_commit', 'culprit', 'accepted'],
    ...event.steps.map((s) => [
      ...seriesCells(overview.series[s.series]), s.old, s.new, s.change, s.verdict,
      event.before.commit, event.after.commit, s.culprit, s.accepted,
    ]),
  ];
  const title = h('h2', '', `Event at ${runName(event.after)}`);
  return [title, eventCard(overview, event, Infinity), csvButton('event', rows)];
}

/** @param {Overview} overview @param {TrunkEvent} event */
function eventCard(overview, event, most = STEPS_ON_A_CARD) {
  const { before, after, counts, alsoChanged = [], culprits = [], acceptances = [] } = event;
  const total = Object.values(counts).reduce((sum, count) => sum + count);
  const own = { view: 'event', before: before.key, after: after.key };
  const [since, until] = event.around;
  const isAccepted = acceptances.reduce((sum, [, count]) => sum + count, 0) === total;
  const unaccepted = event.steps.filter((step) => !step.accepted).map((step) => step.verdict);
  const verdictTone = unaccepted.includes('regressed') ? 'bad' : unaccepted.includes('improved') && 'good';
  const tone = event.provisional ? 'open' : verdictTone;
  return h('article', `card event ${tone || ''}`,
    h('div', '', h('strong', '', dotted(link(own, after.date.slice(0, 10)), tally(counts))), ' ',
      event.provisional && tag('provisional'),
      isAccepted && tag('accepted'),
      event.paired && tag('proven by a paired run')),
    h('p', '', dotted(rangeLink(overview, before, after), after.subject)),
    event.provisional && h('p', 'quiet', 'Too recent to tell from noise. Later runs will confirm it, or it will go.'),
    culprits.map((culprit) => culpritLine(overview, culprit, total > 1)),
    acceptances.map(([reason, count]) =>
      h('p', '', h('strong', '', count < total ? `Accepted for ${count} of ${total} series: ` : 'Accepted: '), reason)),
    alsoChanged.length > 0
      && h('div', 'also', 'This changed at the same moment, and may be the cause:', bullets(alsoChanged)),
    table(['series', '>before', '>after', '>change'], event.steps.slice(0, most), (step) => {
      const series = overview.series[step.series];
      const marks = [
        !series.gate && 'not gated',
        step.provisional && !event.provisional && 'provisional',
        step.accepted && !isAccepted && 'accepted',
        step.culprit && total > 1 && 'culprit proven',
      ];
      return [
        [seriesLink(overview, series, { since, until }), marks.map((mark) => mark && tag(mark))],
        ...[step.old, step.new].map((value) => formatValue(value, series.unit)),
        judged(formatMove(step.old, step.new), step.verdict),
      ];
    }),
    h('p', '', dotted(
      total > most && link(own, `All ${total} series`),
      link(comparisonOf(before, after), 'Compare before and after'))),
    event.bisect && folded(`The command that finds the culprit${total > 1 ? ` of ${event.bisect[0]}` : ''}`,
      code(event.bisect[1]), most === Infinity));
}

/** @param {Overview} overview @param {Culprit} culprit @param {boolean} namesItsSeries */
function culpritLine(overview, { series, candidates, change, subject, author, pull_request: pull }, namesItsSeries) {
  const commits = candidates.map((commit, n) =>
    [n > 0 && ' or ', commitLink(overview, { commit, key: '', date: '', subject })]);
  const whose = namesItsSeries && ` of ${fullName(overview, overview.series[series])}`;
  return h('p', 'culprit', h('strong', '', 'Culprit', whose, ', proven by a bisection: '), dotted(
    commits, subject, author, pull != null && repositoryLink(overview, `pull/${pull}`, `#${pull}`),
    change != null && formatChange(change)));
}
