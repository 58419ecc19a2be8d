// The table of methods or classes, with the callers and callees of one.
import { countByCulprit, rankCulprits } from './attribution.js';
import { box, button, card, choice, element, fill, remark, searchBox } from './dom.js';
import { origin } from './flame.js';
import { neighbours, sumByName } from './ranking.js';
import { nameMatcher } from './search.js';
import { blamedLines, hasSource, sourceCard } from './source.js';
import { barList, meter, nameAndDoing, sortableTable } from './table.js';
import { asCount, asMany, asShare, capitalized } from './text.js';
/** @import { Culprit } from './attribution.js' */
/** @import { Child } from './dom.js' */
/** @import { Metric } from './metrics.js' */
/** @import { Ranked } from './ranking.js' */
/** @import { Report, ReportState } from './report.js' */
/** @import { Weights } from './run.js' */
/** @import { Name, Stacks } from './stacks.js' */
/** @import { Column } from './table.js' */

const NEIGHBOUR_LIMIT = 50;

/** The heading over the names of frames. @param {Metric} metric */
export const frameTitle = (metric) => capitalized(metric.frameNoun);

/**
 * The changes of state that show a method or class in the table. The ranking by the program's methods lacks a library's methods,
 * but has the stand-ins, whose names are in brackets.
 * @param {Name} name @returns {Partial<ReportState>}
 */
export function showRow(name, bySelf = false) {
  const ranking = !name.isClass && { bySelf: bySelf || (name.role !== 'program' && !name.id.startsWith('[')) };
  return { view: 'Methods', chosen: name, classes: name.isClass, search: '', ...ranking };
}

/** Shows a frame of the stacks, in the present ranking if that has all of its weight. @param {Report} report @param {Name} name */
export const openRow = ({ state, update }, name) => update(showRow(name, state.bySelf || name.role !== 'program'));

/** @param {Report} report @param {string} shown */
function listingChoice({ state: { metric }, update }, shown) {
  /** @type {[string, string][]} */
  const options = metric.hasCulprits ? [['program', "By the program's method"], ['self', 'By innermost frame']] : [['self', `By ${metric.frameNoun}`]];
  if (metric.hasClasses) options.push(['classes', 'By class']);
  return options.length > 1 && choice('Rows', options, shown, (rows) => update(rows === 'classes' ? { classes: true } : { classes: false, bySelf: rows === 'self' }));
}

/** The program's methods for the state's kind, each with its heaviest line. @param {Report} report @param {Weights} weights @returns {Culprit[]} */
export function culpritsWithLines(report, weights) {
  const lines = blamedLines(report);
  return rankCulprits(report.run.stacks, weights).map((culprit) => ({ ...culprit, doing: [lines.get(culprit.name.key), culprit.doing].filter(Boolean).join(', ') }));
}

/**
 * The figures of the table, by name.
 * @typedef {{names: Name[], self: Float64Array, total: Float64Array, counts: Float64Array, culprits?: Map<Name, Culprit>}} Figures
 */

/** @param {Stacks} stacks @param {Weights} weights @param {Weights} counted @param {boolean} classes @returns {Figures} */
function plainFigures(stacks, weights, counted, classes) {
  const { self, total } = sumByName(stacks, weights);
  const counts = sumByName(stacks, counted).self;
  return { self, total, counts, names: stacks.names.filter(({ number, isClass }) => number > 0 && isClass === classes && total[number] + counts[number] > 0) };
}

/** A method that only calls others of the program is listed too. @param {Report} report @param {Weights} weights @param {Weights} counted @returns {Figures} */
function programFigures(report, weights, counted) {
  const { run: { stacks }, state: { metric } } = report;
  const culprits = new Map(culpritsWithLines(report, weights).map((culprit) => [culprit.name, culprit]));
  const self = Float64Array.from(stacks.names, (name) => culprits.get(name)?.amount ?? 0);
  const total = sumByName(stacks, weights).total.map((amount, number) => (stacks.names[number].role === 'program' ? amount : self[number]));
  const counts = countByCulprit(stacks, counted, metric.name === 'calls');
  return { self, total, counts, culprits, names: stacks.names.filter(({ number, isClass }) => !isClass && total[number] + counts[number] > 0) };
}

/** @param {Metric} metric @param {Figures} figures @param {number} whole @param {boolean} classes */
function methodColumns(metric, { self, total, counts, culprits }, whole, classes) {
  /** @param {string} title @param {Float64Array} amounts @param {string} [hint] @returns {Column<Name>} */
  const weightColumn = (title, amounts, hint) => ({
    title, hint, layout: 'wide', value: ({ number }) => amounts[number], cell: ({ number }) => meter(metric.format(amounts[number]), amounts[number], whole),
  });
  const selfHint = culprits ? "In the method and in the libraries that it calls, but not in the program's other methods" : 'Without its callees';
  const columns = classes ? [weightColumn('Total', total)] : [weightColumn('Self', self, selfHint), weightColumn('Total', total, 'With all its callees')];
  if (metric.measure !== 'count') {
    const title = `${capitalized(metric.noun)}s`;
    columns.push({ title, value: ({ number }) => counts[number], cell: ({ number }) => asCount(counts[number]) });
  }
  const title = classes ? 'Class' : culprits ? 'Method, and what it was doing' : frameTitle(metric);
  columns.push({ title, layout: 'name', value: ({ short }) => short, cell: (name) => nameAndDoing(name, culprits?.get(name)?.doing) });
  return columns;
}

/** @param {Report} report @param {Weights} weights @param {Figures} figures @param {Name} name @returns {Child[]} */
function rowDetails(report, weights, { self, total, culprits }, name) {
  const { run: { stacks }, state: { metric }, update } = report;
  const amount = total[name.number];
  const culprit = culprits?.get(name);
  const isStandIn = culprit !== undefined && name.role !== 'program';
  const { callers, callees } = isStandIn ? { callers: [], callees: [] } : neighbours(stacks, weights, name);
  const isFrame = !isStandIn || name.role === 'activity';

  /** @param {string} title @param {Ranked[]} rows @param {number} whole @param {(name: Name) => void} open */
  const group = (title, rows, whole, open = (other) => openRow(report, other)) => rows.length > 0 && card(title,
    barList(rows.slice(0, NEIGHBOUR_LIMIT), whole, metric.format, open),
    rows.length > NEIGHBOUR_LIMIT && remark(`And ${asCount(rows.length - NEIGHBOUR_LIMIT)} smaller ones.`));
  return [
    box('about', box('title', name.name), box('faint', isStandIn ? "This ran with none of the program's methods on the stack." : origin(name)),
      box('figures', `Total ${metric.format(amount)} (${asShare(amount, weights.total[0])})`, !name.isClass && !isStandIn && ` · self ${metric.format(self[name.number])}`),
      isFrame && button('Find in the flame graph', () => update({ view: 'Flame graph', found: name, zoom: [], selected: undefined }))),
    sourceCard(report, name, amount),
    name.isClass && group("The program's methods", rankCulprits(stacks, weights, name), amount, (method) => update(showRow(method))),
    culprit && group('What it was doing', culprit.beneath, culprit.amount),
    culprit && group('Classes', culprit.classes, culprit.amount),
    group('Callers', callers, amount),
    group(metric.hasClasses ? 'Callees and classes' : 'Callees', callees, amount),
  ];
}

/** @param {Report} report */
export function methodsView(report) {
  const { run, state, update } = report;
  const { metric } = state;
  const classes = state.classes && metric.hasClasses;
  const byProgram = metric.hasCulprits && !classes && !state.bySelf;
  const weights = run.weigh(metric, state);
  const counted = run.weigh(metric, state, 'count');
  const plain = plainFigures(run.stacks, weights, counted, classes);
  const figures = byProgram ? programFigures(report, weights, counted) : plain;
  const columns = methodColumns(metric, figures, weights.total[0], classes);
  const { names, self, culprits } = figures;
  const list = box('list');
  const detail = element('aside', { 'aria-label': 'Details', class: hasSource(run.data) ? 'roomy' : undefined });

  /** @param {Name | undefined} name */
  function explain(name) {
    fill(detail, name ? rowDetails(report, weights, figures, name) : []);
    detail.scrollTop = 0;
  }

  /** While a search or a filter hides the user's choice, the heaviest row stands in for it. */
  function drawTable() {
    const isMatch = nameMatcher(state.search);
    const listed = names.filter((name) => {
      const doing = culprits?.get(name)?.doing;
      return isMatch(name) || (doing && isMatch({ name: doing, short: doing }));
    });
    const inLibraries = byProgram && state.search.trim() !== '' ? plain.names.filter((name) => name.role !== 'program' && isMatch(name)).length : 0;
    let chosen = listed.find(({ key }) => key === state.chosen?.key) ?? listed.toSorted((a, b) => self[b.number] - self[a.number]).at(0);
    fill(list, [sortableTable(columns, listed, state.sorting, {
      isChosen: (name) => name === chosen,
      choose: (name) => explain((chosen = state.chosen = name)),
    }), inLibraries > 0 && button(`Show ${asMany(inLibraries, 'matching method')} of libraries`, () => update({ bySelf: true }), { class: 'more' })]);
    explain(chosen);
  }
  drawTable();
  const rows = listingChoice(report, classes ? 'classes' : byProgram ? 'program' : 'self');
  return box('split', box('panel', box('tools', searchBox(state, drawTable), rows), list), detail);
}
