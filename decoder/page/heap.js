// Heap shots: their classes, what grew, and what holds it.
import { allocatorCard } from './allocators.js';
import { box, card, element, fill, percent, remark, searchBox, span } from './dom.js';
import { nameMatcher } from './search.js';
import { meter, nameLabel, sortableTable } from './table.js';
import { asBytes, asChange, asCount, asMany, asTime, nameKey, shortName } from './text.js';
/** @import { HeapClass, Path, Paths, Shot } from './data.js' */
/** @import { Report } from './report.js' */
/** @import { Column } from './table.js' */

/** @param {(amount: number) => string} as @param {number} change */
export const changeLabel = (as, change) => span(change > 0 ? 'grew' : change < 0 ? 'shrank' : 'faint', asChange(as, change));

/** @param {string} title @param {Paths | undefined} paths @param {(path: Path) => string} figures */
function pathCard(title, paths, figures) {
  return paths && paths.count > 0 && card(title,
    ...paths.first.map((path) => box('path', box('figures', figures(path)), element('ol', {}, ...path.words.map((word) => element('li', {}, word))))),
    paths.count > paths.first.length && remark(`And ${asMany(paths.count - paths.first.length, 'smaller path')}, which logprof heap lists.`));
}

/** @param {Path} path */
const pathSize = (path) => `${asBytes(path.bytes)} in ${asMany(path.count, 'object')}`;

/** @param {Shot} shot @returns {Column<HeapClass>[]} */
function classColumns(shot) {
  /** @type {(Column<HeapClass> | false | undefined)[]} */
  const columns = [
    shot.holders && { title: 'Retained', layout: 'wide', value: (row) => row.retained ?? 0, cell: ({ retained = 0 }) => meter(asBytes(retained), retained, shot.bytes) },
    { title: 'Size', value: (row) => row.bytes, cell: (row) => asBytes(row.bytes) },
    shot.has_previous && { title: 'Growth', value: (row) => row.bytes_change, cell: (row) => changeLabel(asBytes, row.bytes_change) },
    { title: 'Objects', value: (row) => row.count, cell: (row) => asCount(row.count) },
    shot.has_previous && { title: 'Added', value: (row) => row.count_change, cell: (row) => changeLabel(asCount, row.count_change) },
    { title: 'Class', layout: 'name', value: (row) => shortName(row.name), cell: (row) => nameLabel({ ...row, short: shortName(row.name) }) },
  ];
  return columns.filter((column) => !!column);
}

/** @param {Report} report */
function shotPicker({ run: { data: { shots } }, state, update }) {
  const peak = shots.reduce((most, { bytes }) => Math.max(most, bytes), 1);
  return element('div', { class: 'shots', role: 'group', 'aria-label': 'Heap shots' }, ...shots.map((shot, i) =>
    element('button', { 'aria-pressed': i === state.shot, 'data-key': `shot ${i}`, style: `--share:${percent(shot.bytes / peak)}`, click: () => update({ shot: i }) },
      span('faint', `Shot ${i + 1} at ${asTime(shot.time_ns)}`),
      span('big', asBytes(shot.bytes)),
      shot.has_previous ? changeLabel(asBytes, shot.bytes - shots[i - 1].bytes) : span('faint', 'first'))));
}

/** @param {Report} report */
export function heapView(report) {
  const { state } = report;
  const shot = report.run.data.shots[state.shot];
  const list = box('list');
  const detail = element('aside', { 'aria-label': 'Details' });
  /** @type {HeapClass | undefined} */
  let chosen;

  /** @param {HeapClass} [row] */
  function explain(row) {
    chosen = row;
    const command = `logprof heap --shot=${state.shot + 1}${row ? ` --why='${row.name.replaceAll("'", "'\\''")}'` : ''} LOG`;
    fill(detail, [
      !row && shot.holders && remark('Choose a class to see what keeps it alive, and who allocated it.'),
      row && pathCard(`What keeps ${shortName(row.name)} alive`, row.paths, pathSize),
      row && allocatorCard(report, shot, row),
      !(row ? row.paths : shot.holders) && card('Paths to roots',
        remark('The page has them for the classes that retain most in the last shot. For others, run:'), element('code', {}, command)),
      pathCard('What grew since shot 1', shot.grown, (path) => `${asChange(asBytes, path.bytes_change)}, now ${pathSize(path)}`),
      pathCard('What holds the most', shot.holders, pathSize),
    ]);
    detail.scrollTop = 0;
  }

  function drawTable() {
    const matches = nameMatcher(state.search);
    const rows = shot.classes.filter(({ name }) => matches({ name, short: shortName(name) }));
    /** @param {HeapClass} row */
    const keyOf = ({ name, assembly }) => nameKey(name, assembly, true);
    explain(rows.find((row) => keyOf(row) === state.heapClass?.key));
    fill(list, [sortableTable(classColumns(shot), rows, state.heapSorting, {
      isChosen: (row) => row === chosen,
      choose(row) {
        state.heapClass = { key: keyOf(row) };
        explain(row);
      },
    })]);
  }
  drawTable();
  const limit = shot.class_count > shot.classes.length ? `, of which the largest ${asCount(shot.classes.length)} are listed` : '';
  const pinned = shot.pinned_bytes > 0 ? `; ${asBytes(shot.pinned_bytes)} on the pinned object heap` : '';
  const summary = `${asMany(shot.count, 'object')} of ${asMany(shot.class_count, 'class')}${limit}${pinned}${shot.has_previous ? `; growth is since shot ${state.shot}` : ''}`;
  return [shotPicker(report), box('split', box('panel', box('tools', searchBox(state, drawTable), span('faint', summary)), list), detail)];
}
