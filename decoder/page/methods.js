// The table of methods or classes, with the callers and callees of one.
import { box, button, card, choice, element, fill, remark, searchBox } from './dom.js';
import { origin } from './flame.js';
import { neighbours, sumByName } from './ranking.js';
import { nameMatcher } from './search.js';
import { hasSource, sourceCard } from './source.js';
import { barList, meter, nameLabel, sortableTable } from './table.js';
import { asCount, asShare, capitalized } from './text.js';
/** @import { Metric } from './metrics.js' */
/** @import { Report } from './report.js' */
/** @import { Name } from './stacks.js' */
/** @import { Column } from './table.js' */

const NEIGHBOUR_LIMIT = 50;

/** The heading over the names of frames. @param {Metric} metric */
export const frameTitle = (metric) => capitalized(metric.frameNoun);

/** @param {Metric} metric @param {boolean} classes @param {(classes: boolean) => void} choose */
export const methodsOrClasses = (metric, classes, choose) => choice('Rows', [[false, `By ${metric.frameNoun}`], [true, 'By class']], classes, choose);

/** @param {Report} report */
export function methodsView({ run, state, update }) {
  const { metric } = state;
  const { stacks } = run;
  const classes = state.classes && metric.hasClasses;
  const weights = run.weigh(metric, state);
  const whole = weights.total[0];
  const { self, total } = sumByName(stacks, weights);
  const counts = sumByName(stacks, run.weigh(metric, state, 'count')).self;
  const names = stacks.names.filter(({ number, isClass }) => number > 0 && isClass === classes && total[number] + counts[number] > 0);
  const list = box('list');
  const detail = element('aside', { 'aria-label': 'Details', class: hasSource(run.data) ? 'roomy' : undefined });

  /** @param {string} title @param {Float64Array} amounts @returns {Column<Name>} */
  const weightColumn = (title, amounts) => ({
    title, layout: 'wide', value: ({ number }) => amounts[number], cell: ({ number }) => meter(metric.format(amounts[number]), amounts[number], whole),
  });
  /** @type {Column<Name>[]} */
  const columns = classes ? [weightColumn('Total', total)] : [weightColumn('Self', self), weightColumn('Total', total)];
  if (metric.measure !== 'count') {
    const title = `${capitalized(metric.noun)}s`;
    columns.push({ title, value: ({ number }) => counts[number], cell: ({ number }) => asCount(counts[number]) });
  }
  columns.push({ title: classes ? 'Class' : frameTitle(metric), layout: 'name', value: ({ short }) => short, cell: nameLabel });

  /** @param {Name} name */
  function explain(name) {
    const { callers, callees } = neighbours(stacks, weights, name);
    const amount = total[name.number];
    /** @param {string} title @param {typeof callers} rows */
    const group = (title, rows) => rows.length > 0 && card(title,
      barList(rows.slice(0, NEIGHBOUR_LIMIT), amount, metric.format, (chosen) => update({ chosen, classes: chosen.isClass, search: '' })),
      rows.length > NEIGHBOUR_LIMIT && remark(`And ${asCount(rows.length - NEIGHBOUR_LIMIT)} smaller ones.`));
    fill(detail, [
      box('about', box('title', name.name), box('faint', origin(name)),
        box('figures', `Total ${metric.format(amount)} (${asShare(amount, whole)})`, !name.isClass && ` · self ${metric.format(self[name.number])}`),
        button('Find in the flame graph', () => update({ view: 'Flame graph', found: name, zoom: [], selected: undefined }))),
      sourceCard({ run, state, update }, name, amount),
      group('Callers', callers),
      group(metric.hasClasses ? 'Callees and classes' : 'Callees', callees),
    ]);
  }

  /** While a search or a filter hides the user's choice, the heaviest row stands in for it. */
  function drawTable() {
    const listed = names.filter(nameMatcher(state.search));
    let chosen = listed.find(({ key }) => key === state.chosen?.key) ?? listed.toSorted((a, b) => self[b.number] - self[a.number]).at(0);
    fill(list, [sortableTable(columns, listed, state.sorting, {
      isChosen: (name) => name === chosen,
      choose: (name) => explain((chosen = state.chosen = name)),
    })]);
    if (chosen) explain(chosen);
    else fill(detail, []);
  }
  drawTable();
  return box('split',
    box('panel', box('tools', searchBox(state, drawTable), metric.hasClasses && methodsOrClasses(metric, classes, (value) => update({ classes: value }))), list),
    detail);
}
