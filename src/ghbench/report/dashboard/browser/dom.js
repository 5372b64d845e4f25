// Builds elements. A string is always text, so nothing that a user named can become markup.

const ROWS_AT_FIRST = 200;

/** @param {Child} child @returns {(Node | string)[]} */
function nodesOf(child) {
  return Array.isArray(child) ? child.flatMap(nodesOf) : child ? [child] : [];
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties or a class
 * @param {Child[]} children
 */
function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === 'string' ? { className: properties } : properties);
  for (const node of nodesOf(children)) element.append(node);
  return element;
}

/** @param {Element} element @param {Child[]} children */
function fill(element, ...children) {
  element.replaceChildren(...nodesOf(children));
}

/** @param {Child[]} parts @returns {Child} */
function dotted(...parts) {
  return parts.filter(Boolean).map((part, index) => [index > 0 && ' · ', part]);
}

/** @param {string} label @param {() => void} onclick */
function button(label, onclick) {
  return h('button', { type: 'button', onclick }, label);
}

/**
 * Long lists are drawn in part, until the reader asks for more. Back returns to as many.
 * @template Item
 * @param {HTMLElement} holder @param {Item[]} items @param {(item: Item) => Node} draw
 */
function gradually(holder, items, draw, batch = ROWS_AT_FIRST) {
  const key = `shown of ${items.length}`;
  /** @param {number} count */
  const showUpTo = (count) => {
    holder.append(...items.slice(holder.childElementCount, count).map(draw));
    more.textContent = `Show more (${counted(items.length - holder.childElementCount, 'other')})`;
    more.hidden = holder.childElementCount >= items.length;
  };
  const more = button('', () => {
    const [shown, hadFocus] = [holder.childElementCount, document.activeElement === more];
    showUpTo(shown + batch);
    keepForBack({ [key]: shown + batch });
    if (hadFocus) holder.children[shown].querySelector('a')?.focus();
  });
  showUpTo(history.state?.[key] ?? batch);
  return more;
}

/**
 * A heading that starts with `>` is of a column of numbers.
 * @template Item
 * @param {string[]} headings @param {Item[]} items @param {(item: Item) => Child[]} cells
 */
function table(headings, items, cells) {
  const kinds = headings.map((heading) => (heading.startsWith('>') ? 'number' : ''));
  const head = headings.map((heading, n) => h('th', kinds[n], heading.replace(/^>/, '')));
  const body = h('tbody', '');
  const more = gradually(body, items, (item) =>
    h('tr', '', cells(item).map((cell, n) => {
      const element = h('td', kinds[n], cell);
      element.dataset.heading = head[n].textContent ?? ''; // for a phone, which has no room for columns
      return element;
    })));
  const whole = h('table', 'rows', h('thead', '', h('tr', '', head)), body);
  return [h('div', 'scrolling', whole), more];
}

/** @param {string} summary @param {Child} content */
function folded(summary, content, open = false) {
  return h('details', { open }, h('summary', '', summary), content);
}

/** @param {string} text */
function tag(text) {
  return [' ', h('span', 'tag', text)];
}

/** @param {string} text */
function code(text) {
  return h('pre', { tabIndex: 0 }, text);
}

/** @param {Child[]} sentences */
function bullets(sentences, className = '') {
  return sentences.length > 0 && h('ul', className, sentences.map((text) => h('li', '', text)));
}

/**
 * A choice that is kept in the URL.
 * @param {string} label @param {string} name @param {[value: string, text: string][]} choices
 * @param {string | null} chosen @param {Query} others what the URL also needs, once it is changed
 */
function chooser(label, name, choices, chosen, others = {}) {
  const options = choices.map(([value, text]) => new Option(text, value, false, value === chosen));
  const select = h('select', { name, ariaLabel: label }, options);
  select.onchange = () => refine({ ...others, [name]: select.value });
  return h('label', '', h('span', '', label), select);
}

/**
 * @template Item
 * @param {Item[]} items @param {(item: Item) => string} keyOf
 */
function grouped(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
