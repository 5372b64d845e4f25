// Shows the view that the URL's query names. The hash stays free for the site around us.

const mount = /** @type {HTMLElement} */ (document.getElementById('ghbench-dashboard'));
const TABS = {
  overview: 'Overview', events: 'Events', compare: 'Compare', prs: 'Pull requests', latest: 'Latest',
};
/** @type {Map<string, View>} */
const VIEWS = new Map(Object.entries({
  overview: overviewView,
  events: eventsView,
  event: eventView,
  benchmark: benchmarkView,
  compare: compareView,
  prs: pullRequestsView,
  pr: pullRequestView,
  latest: async () => null, // the page's own Markdown, which the other views hide
}));
const SITE_TITLE = document.title;
const CONTROLS = 'select, input, button, .chart';
let showings = 0;

function currentQuery() {
  return new URLSearchParams(location.search);
}

/** Changes the URL, and not the page. Back undoes a step. @param {Query} changes @param {boolean} isStep */
function remember(changes, isStep) {
  const url = address({ ...Object.fromEntries(currentQuery()), ...changes });
  if (url !== location.search) history[isStep ? 'pushState' : 'replaceState'](null, '', url);
}

/** What the view needs in order to look the same again, beside its URL. @param {Record<string, number>} state */
function keepForBack(state) {
  history.replaceState({ ...history.state, ...state }, '');
}

/** Shows the same view with other settings. @param {Query} changes */
async function refine(changes) {
  remember(changes, true);
  await show();
}

/** @param {string} url */
async function navigate(url) {
  keepForBack({ scrolled: scrollY });
  history.pushState(null, '', url);
  await show();
  scrollTo(0, 0);
  mount.querySelector('section')?.focus({ preventScroll: true });
}

async function show() {
  if (!mount.isConnected) return; // a site that swaps its pages in place has moved on
  const showing = ++showings;
  const query = currentQuery();
  const name = query.get('view') ?? (location.hash ? 'latest' : (mount.dataset.opens ?? 'overview'));
  mount.className = name === 'latest' ? '' : 'alone';
  /** @type {Child} */
  let content;
  try {
    const view = VIEWS.get(name) ?? overviewView;
    content = await view(query, await load('overview'));
  } catch (error) {
    content = failure(error);
  }
  if (showing !== showings) return;
  const tabs = Object.entries(TABS).map(([view, label]) => {
    const ariaCurrent = view === name || view === `${name}s` ? 'page' : null;
    return h('a', { href: address({ view }), ariaCurrent }, label);
  });
  const section = h('section', { tabIndex: -1 }, content);
  const focused = [...mount.querySelectorAll(CONTROLS)].findIndex((each) => each.contains(document.activeElement));
  const hadFocus = mount.contains(document.activeElement);
  closeCharts();
  fill(mount, h('nav', { ariaLabel: 'Dashboard' }, tabs), section);
  const control = /** @type {HTMLElement | undefined} */ (mount.querySelectorAll(CONTROLS)[focused]);
  if (hadFocus) (control ?? section).focus({ preventScroll: true });
  const tab = tabs.find((each) => each.ariaCurrent);
  const heading = (name === 'overview' ? null : section.querySelector('h2')) ?? tab;
  document.title = [heading?.textContent?.trim(), SITE_TITLE].filter(Boolean).join(' · ');
}

/** @param {unknown} error */
function failure(error) {
  return h('p', { role: 'alert' }, error instanceof Error ? error.message : String(error));
}

/** @param {MouseEvent} click */
function follow(click) {
  const target = /** @type {Element} */ (click.target).closest('a[href^="?"]');
  if (!target || click.ctrlKey || click.metaKey || click.shiftKey) return;
  click.preventDefault();
  click.stopPropagation();
  navigate(/** @type {HTMLAnchorElement} */ (target).href);
}

async function showHeading() {
  if (!(mount.isConnected && location.hash)) return;
  history.replaceState(null, '', address({ view: 'latest' }) + location.hash);
  await show();
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

function start() {
  mount.addEventListener('click', follow);
  addEventListener('popstate', async ({ state }) => {
    await show();
    if (state?.scrolled) scrollTo(0, state.scrolled); // the browser tried before the view was there
  });
  addEventListener('hashchange', showHeading);
  // A chart is a canvas, which no style sheet recolours.
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', redrawCharts);
  new MutationObserver(redrawCharts).observe(document.body, { attributes: true });
  show();
}
