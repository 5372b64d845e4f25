// Loads data and the chart library as classic scripts, each once and only when it is needed.

const APP_URL = new URL(/** @type {HTMLScriptElement} */ (document.currentScript).src);
// How many items of a list share a file, as in scripts.py.
const IN_A_FILE = { events: 10, places: 500, 'runs/list': 250, 'series/newest': 20 };
/** @type {Map<string, Promise<unknown>>} */
const requests = new Map();
/** @type {Map<string, unknown>} */
const arrivals = new Map();
/** @type {Promise<unknown> | null} */
let buildCheck = null;

window.ghbenchData = (name, content) => arrivals.set(name, content);

/** @param {string} path from the dashboard's folder @returns {Promise<unknown>} */
function fetchScript(path, search = APP_URL.search) {
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new Error(`${path} did not load. Reload the page: the site may have been updated.`));
    document.head.append(h('script', { src: new URL(path + search, APP_URL).href, onload: resolve, onerror }));
  });
}

/** Only the first call fetches it, unless that fails. @param {string} path @param {() => Promise<unknown>} [also] */
function runScript(path, also) {
  const request = requests.get(path) ?? Promise.all([fetchScript(path), also?.()]).catch((error) => {
    requests.delete(path);
    throw error;
  });
  requests.set(path, request);
  return request;
}

/** The files refer to each other by number, so those of two builds would show wrong values together. */
async function checkBuild() {
  buildCheck ??= fetchScript('data/build.js', `?at=${Date.now()}`).finally(() => (buildCheck = null));
  await buildCheck;
  if (arrivals.get('build') !== APP_URL.search) throw new Error('The site has been updated. Reload the page.');
}

/** @param {string} name @returns {Promise<any>} */
async function load(name) {
  await runScript(`data/${name}.js`, name === 'overview' ? undefined : checkBuild);
  return arrivals.get(name);
}

/** @param {keyof IN_A_FILE} list @param {number} place */
async function loadItem(list, place) {
  const offset = place % IN_A_FILE[list];
  return (await load(`${list}-${place - offset}`))[offset];
}

/** @param {keyof IN_A_FILE} list @param {number} count @returns {Promise<any[]>} */
async function loadList(list, count) {
  const size = IN_A_FILE[list];
  const files = Array.from({ length: Math.ceil(count / size) }, (_, n) => load(`${list}-${n * size}`));
  return (await Promise.all(files)).flat();
}

/** @param {number} place in trunk @returns {Promise<ListedRun>} */
function trunkRun(place) {
  return loadItem('runs/list', place);
}

/** @param {string} text */
function unpack(text) {
  return text ? text.split(' ').map(Number) : [];
}

/** @param {string} text pairs: a distance from the number before, and how often it repeats */
function unpackGaps(text) {
  const pairs = unpack(text);
  let sum = 0;
  return pairs.flatMap((gap, n) => (n % 2 ? [] : Array.from({ length: pairs[n + 1] }, () => (sum += gap))));
}

/** @param {string} before @param {string} after @returns {Promise<string[][]>} */
async function environmentChanges(before, after) {
  /** @type {EnvironmentData[]} */
  const [old, now] = await Promise.all([before, after].map((id) => load(`environments/${id}`)));
  const changes = Object.keys(now.facts)
    .filter((name) => name in old.facts)
    .map((name) => [name, old.facts[name], now.facts[name]]);
  for (const kind of Object.keys(now.lists).filter((each) => each in old.lists)) {
    const sides = [old, now].map((side) => new Map(Object.entries(side.lists[kind])));
    for (const name of new Set(sides.flatMap((side) => [...side.keys()]))) {
      changes.push([`${kind} ${name}`, ...sides.map((side) => side.get(name) ?? 'absent')]);
    }
  }
  return changes.filter(([, was, is]) => was !== is);
}
