// The comparison of two runs by route. The decoder has made it, as for `diff --json`.
import { box, fill, searchBox, span } from './dom.js';
import { changeLabel } from './heap.js';
import { routeLabel } from './requests.js';
import { nameMatcher } from './search.js';
import { sortableTable } from './table.js';
import { asBytes, asChange, asCount, asShare, asTime } from './text.js';
/** @import { ChangeData, RouteChange } from './data.js' */
/** @import { Column, Sorting } from './table.js' */

/** @param {ChangeData} change @param {(amount: number) => string} format */
function changeCell({ before, after, change, noise, within_noise: isNoise }, format) {
  if (before + after === 0) return span('faint', '–');
  const asRelative = (/** @type {number} */ amount) => (after < 11 * before ? asShare(amount, before) : format(amount));
  const cell = span('two-lines', isNoise ? span('faint', `~ ${asChange(asRelative, change)}`) : changeLabel(asRelative, change), span('doing', `${format(before)} → ${format(after)}`));
  cell.title = `${asChange(format, change)}, ${isNoise ? 'within' : 'beyond'} the noise of ±${format(noise)}`;
  return cell;
}

/** @param {RouteChange[]} routes @param {{search: string, sorting: Sorting}} state */
export function routeChanges(routes, state) {
  /** @param {string} title @param {keyof RouteChange['per_request']} key @returns {Column<RouteChange>[]} */
  const figureColumn = (title, key, format = asTime) => (routes.some(({ per_request: { [key]: figure } }) => figure && figure.before + figure.after > 0) ? [{
    title,
    layout: 'pair',
    value: ({ per_request: { [key]: figure } }) => Math.abs(figure?.change ?? 0),
    tier: ({ per_request: { [key]: figure } }) => (figure?.change ? Number(figure.within_noise) : 2),
    cell: ({ per_request: { [key]: figure } }) => (figure ? changeCell(figure, format) : span('faint', '–')),
  }] : []);
  /** @type {Column<RouteChange>[]} */
  const columns = [
    ...figureColumn('Median', 'p50_ns'), ...figureColumn('99%', 'p99_ns'), ...figureColumn('CPU', 'cpu_ns'), ...figureColumn('Blocked', 'wait_ns'),
    ...figureColumn('Awaiting', 'await_ns'), ...figureColumn('GC pauses', 'gc_ns'), ...figureColumn('Allocated', 'allocated_bytes', asBytes),
    {
      title: 'Route',
      layout: 'name',
      value: ({ route }) => route,
      cell: ({ route, count }) => span('two-lines', routeLabel(route), span('doing', `${asCount(count.before)} → ${asCount(count.after)} requests`)),
    },
  ];
  const list = box('list');
  function drawTable() {
    const isMatch = nameMatcher(state.search);
    fill(list, [sortableTable(columns, routes.filter(({ route }) => isMatch({ name: route, short: route })), state.sorting)]);
  }
  drawTable();
  return box('panel', box('tools', searchBox(state, drawTable), span('', 'Figures are per request.'), span('gap'), span('faint', '~ marks a change within noise')), list);
}
