// What the checks said, in their own stored words.

const STATES = { failed: '✕ Failed', warned: '! Passed with a warning', passed: '✓ Passed', complete: 'Not judged' };
const QUIET_CHECKS_SHOWN = 3;

/** @param {Check[]} checks */
function worstFirst(checks) {
  const order = Object.keys(STATES);
  return [...checks].sort((a, b) => order.indexOf(a.state) - order.indexOf(b.state));
}

/** @param {Check} check @param {boolean} isNamed whether there are others to tell it from */
function checkLine({ state, is_judged: isJudged, where, headline }, isNamed) {
  const word = state === 'warned' && !isJudged ? STATES.complete : STATES[state];
  return [h('strong', state, word), ': ', headline, isNamed && where && h('span', 'quiet', ` · ${where}`)];
}

/**
 * Trunk's checks, the worst first. One of an earlier commit is the newest of its series.
 * @param {Overview} overview @param {string} title @param {Check[]} checks newest first
 */
function checksCard(overview, title, checks) {
  const [{ run }] = checks;
  const sorted = worstFirst(checks);
  const troubled = sorted.filter(({ state }) => state === 'failed' || state === 'warned').length;
  const drawn = sorted.map((check) => h('div', 'check',
    h('p', '', checkLine(check, checks.length > 1)),
    check.run.commit !== run.commit && h('p', 'quiet', 'Not measured since ', runLine(overview, check.run)),
    reportOf(check.report, 'h4')));
  const rest = drawn.splice(Math.max(troubled, drawn.length > QUIET_CHECKS_SHOWN + 1 ? QUIET_CHECKS_SHOWN : Infinity));
  return h('div', `card state-${sorted[0].state}`,
    h('p', '', h('strong', '', title), ' ', runLine(overview, run)),
    drawn,
    rest.length > 0 && folded(`${counted(rest.length, 'other run')}, none of which failed`, rest));
}

/** The blocks of report/blocks.py. @param {Block[]} blocks @param {'h3' | 'h4'} heading @returns {Child} */
function reportOf(blocks, heading) {
  return blocks.map((block) => {
    switch (block.kind) {
      case 'Heading': return h(heading, '', block.text);
      case 'Paragraph': return h('p', '', withCode(block.text));
      case 'Bullets': return bullets(block.items.map(withCode));
      case 'Code': return code(block.text);
      case 'Folded': return folded(block.summary, reportOf(block.blocks, heading));
      case 'Table':
        return table(block.headings.map((name) => (block.numeric.includes(name) ? `>${name}` : name)),
          block.rows, (row) => row.map((cell, n) => (block.headings[n] === 'evidence' ? withCode(cell) : cell)));
      default: return null;
    }
  });
}

/** A report writes keys and commands between backticks. @param {string} text @returns {Child} */
function withCode(text) {
  return text.split(/(?<!\S)`(\w[\w :.-]*)`/).map((piece, n) => (n % 2 ? h('code', '', piece) : piece));
}
