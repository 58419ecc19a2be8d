// A method's weights by line, beside its source if the page has that.
import { box, card, element, percent, remark, span } from './dom.js';
import { asShare, fileName, nameKey } from './text.js';
/** @import { Excerpt, LineTable, RunData } from './data.js' */
/** @import { Report } from './report.js' */
/** @import { Name } from './stacks.js' */

/** @typedef {{self: number, total: number}} LineWeight */
/** @typedef {Map<number, LineWeight>} FileWeights by line */

const TAB_WIDTH = 4;
const WRAP_INDENT_LIMIT = 16;

/** What follows a file's path if its text is not in the page. @type {Record<Excerpt['state'], string>} */
const sourceAbsences = {
  matches: '',
  missing: 'was not found. Name the folder that has it with --source=DIR.',
  differs: 'has changed since the program was built, so its lines may not be these. Check out the revision that was built, and name its folder with --source=DIR.',
  unreadable: 'cannot be read. It must be a regular file of at most 16 MiB that you may read; name a folder with such a copy with --source=DIR.',
  'not source': 'is not shown, as it is not named like a source file.',
  'no checksum': 'is not shown, as no symbol file has a checksum for it. Name the folder with the build\'s .pdb or .mdb files with --symbols=DIR.',
  'several builds': 'is not shown, as it differs between the builds that these logs are of. Open one log at a time.',
};

/** @param {Report} report */
const lineTableOf = ({ run, state }) => run.data.line_tables.find(({ amounts }) => state.metric.name in amounts);

/**
 * Visits the rows that have weight within the range, the threads and the route, as far as the table tells those apart.
 * @param {Report} report @param {LineTable} table @param {(place: RunData['places'][number], amount: number, isSelf: boolean, row: number) => void} visit
 */
function eachLineRow({ run, state }, table, visit) {
  const [from, to] = (table.by_time && state.range) || [0, Infinity];
  const threads = table.by_thread ? run.threadsOf(state) : undefined;
  table.amounts[state.metric.name].forEach((amount, row) => {
    if (amount === 0 || table.bucket[row] < from || table.bucket[row] >= to || threads?.has(table.thread[row]) === false) return;
    if (table.by_thread && !run.wantsRoute(table.route[row])) return;
    visit(run.data.places[table.place[row] - 1], amount, table.beneath[row] <= Number(run.stacks.hidesNative), row);
  });
}

/** Frames without a line are under the file ''. @param {Report} report @param {LineTable} table @param {number} symbol */
function weighLines(report, table, symbol) {
  /** @type {Map<string, FileWeights>} */
  const files = new Map();
  eachLineRow(report, table, ({ symbol: owner, file = '', line = 0 }, amount, isSelf) => {
    if (owner !== symbol) return;
    /** @type {FileWeights} */
    const lines = files.get(file) ?? new Map();
    const { self, total } = lines.get(line) ?? { self: 0, total: 0 };
    files.set(file, lines.set(line, { self: self + (isSelf ? amount : 0), total: total + amount }));
  });
  return files;
}

/**
 * By the key of a method of the program: FILE:LINE of the line that has the most of its weight in the ranking. It is empty where the
 * lines cannot follow the range or the thread.
 * @param {Report} report
 */
export function blamedLines(report) {
  const table = lineTableOf(report);
  /** @type {Map<RunData['places'][number], number>} */
  const sums = new Map();
  if (table && !scopeRemark(report, table)) {
    eachLineRow(report, table, (place, amount, isSelf, row) => place.file && (isSelf || table.is_blamed[row]) && sums.set(place, (sums.get(place) ?? 0) + amount));
  }
  // Of the entries for one key, the last one stays.
  return new Map([...sums].sort(([, a], [, b]) => a - b).map(([{ symbol, file = '', line }]) => {
    const { id, assembly } = report.run.data.symbols[symbol - 1];
    return [nameKey(id, assembly, false), `${fileName(file)}:${line}`];
  }));
}

/** Expands tabs, and removes the indentation that all lines share. @param {Record<string, string>} text */
function alignedLines(text) {
  const lines = Object.values(text).map((line) => line.split('\t').reduce((done, part) => done + ' '.repeat(TAB_WIDTH - (done.length % TAB_WIDTH)) + part));
  const shared = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/[^ ]/)) : least), Infinity);
  return new Map(Object.keys(text).map((number, i) => [Number(number), lines[i].slice(shared)]));
}

/** It opens at the heaviest line. @param {FileWeights} weights @param {Map<number, string>} text @param {number} whole @param {(amount: number) => string} format */
function listing(weights, text, whole, format) {
  const numbers = [...new Set([...weights.keys(), ...text.keys()])].sort((a, b) => a - b);
  const hasSelf = [...weights.values()].some(({ self }) => self > 0) && [...weights.values()].some(({ self, total }) => self < total);
  /** @param {string} self @param {string} total @param {string} number @param {string} code */
  const cells = (self, total, number, code) => [hasSelf && span('self', self), weights.size > 0 && span('total', total), span('number', number),
    element('span', { class: 'code', style: `--indent:${Math.min(code.length - code.trimStart().length, WRAP_INDENT_LIMIT)}ch` }, code)];
  const rows = numbers.map((number, i) => {
    const { self = 0, total = 0 } = weights.get(number) ?? {};
    const followsGap = text.size > 0 && i > 0 && numbers[i - 1] < number - 1;
    return element('div', {
      class: followsGap ? 'line after-gap' : 'line',
      style: `--share:${percent(Math.min(1, total / (whole || 1)))}`,
      title: total ? `Line ${number}: ${format(total)} (${asShare(total, whole)} of the method) · self ${format(self)}` : undefined,
    }, ...cells(self ? format(self) : '', total ? format(total) : '', String(number), text.get(number) ?? ''));
  });
  const holder = element('div', { class: 'listing', tabindex: 0, role: 'group', 'aria-label': 'Lines' },
    box('lines', weights.size > 0 && box('heading', ...cells('Self', 'Total', 'Line', '')), ...rows));
  const [heaviest] = [...weights].sort(([, a], [, b]) => b.total - a.total).at(0) ?? numbers;
  // By then the caller has put the listing into the page.
  queueMicrotask(() => (holder.scrollTop = (rows[numbers.indexOf(heaviest)]?.offsetTop ?? 0) - holder.clientHeight * 0.7));
  return holder;
}

/** @param {Report} report @param {LineTable} table */
function scopeRemark({ state }, table) {
  const ignored = [state.range && !table.by_time && 'the whole run', state.thread !== undefined && !table.by_thread && 'all threads',
    state.route !== undefined && !table.by_thread && 'all routes'].filter(Boolean);
  return ignored.length > 0 && `To keep the page small, these figures are of ${ignored.join(' and ')}. For a part, write a page with --time, --thread or --route.`;
}

/** Whether the details need room for source. @param {RunData} data */
export const hasSource = ({ excerpts = [] }) => excerpts.some(({ text }) => text);

/** TOTAL is the method's. @param {Report} report @param {Name} name @param {number} total */
export function sourceCard(report, name, total) {
  const { run: { data }, state: { metric } } = report;
  const symbol = 1 + data.symbols.findIndex(({ id, assembly }) => id === name.id && assembly === name.assembly);
  const table = lineTableOf(report);
  /** @type {Map<string, FileWeights>} */
  const weights = table ? weighLines(report, table, symbol) : new Map();
  const excerpts = data.excerpts?.filter((excerpt) => excerpt.symbol === symbol) ?? [];
  const files = [...new Set([...weights.keys(), ...excerpts.map(({ file }) => file)])].filter(Boolean);
  if (name.isClass || files.length === 0) return undefined;

  const outOfScope = table && scopeRemark(report, table);
  const whole = outOfScope ? [...weights.values()].flatMap((lines) => [...lines.values()]).reduce((sum, line) => sum + line.total, 0) : total;
  const unplaced = weights.get('')?.get(0)?.total ?? 0;
  const hasLines = files.some((file) => weights.has(file));
  return card(excerpts.some(({ text }) => text) ? 'Source' : 'Lines',
    ...files.flatMap((file) => {
      const { text, state = 'matches' } = excerpts.find((excerpt) => excerpt.file === file) ?? {};
      const absence = name.native ? 'is not shown, as only managed code has checksums for its files.' : sourceAbsences[state];
      return [
        state === 'matches' ? element('div', { class: 'faint label', title: file }, fileName(file)) : remark(`${file} ${absence}`),
        (text || weights.has(file)) && listing(weights.get(file) ?? new Map(), alignedLines(text ?? {}), whole, metric.format),
      ];
    }),
    hasLines && unplaced > 0 && remark(`Another ${metric.format(unplaced)} (${asShare(unplaced, whole)}) has no line in the log.`),
    !hasLines && remark('The log has no lines in this method for this kind.'),
    outOfScope && remark(outOfScope),
    !data.excerpts && !name.native && remark('For the source too, run logprof open LOG, or export with --with-source.'));
}
