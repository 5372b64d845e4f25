// Loads data and the chart library as classic scripts, each once and only when it is needed.

const APP_URL = new URL(/** @type {HTMLScriptElement} */ (document.currentScript).src);
const RUNS_IN_A_LIST = 250;
/** @type {Map<string, Promise<unknown>>} */
const requests = new Map();
/** @type {Map<string, unknown>} */
const arrivals = new Map();

window.ghbenchData = (name, content) => arrivals.set(name, content);

/** @param {string} path from the dashboard's folder */
function runScript(path) {
  const request = requests.get(path) ?? new Promise((resolve, reject) => {
    const onerror = () => {
      requests.delete(path);
      reject(new Error(`${path} did not load. Reload the page: the site may have been updated.`));
    };
    const src = new URL(path + APP_URL.search, APP_URL).href;
    document.head.append(h('script', { src, onload: resolve, onerror }));
  });
  requests.set(path, request);
  return request;
}

/** @param {string} name @returns {Promise<any>} */
async function load(name) {
  await runScript(`data/${name}.js`);
  return arrivals.get(name);
}

/** @param {number} place in trunk @returns {Promise<ListedRun>} */
async function trunkRun(place) {
  return (await load(`runs/list-${place - (place % RUNS_IN_A_LIST)}`))[place % RUNS_IN_A_LIST];
}

/** @param {Overview} overview @returns {Promise<ListedRun[]>} trunk's runs, and then the others */
async function allRuns({ trunkRuns }) {
  const starts = Array.from({ length: Math.ceil(trunkRuns / RUNS_IN_A_LIST) }, (_, n) => n * RUNS_IN_A_LIST);
  return (await Promise.all([...starts, 'other'].map((start) => load(`runs/list-${start}`)))).flat();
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
