// Sortable tables, and short lists with bars.
import { box, button, element, percent, refill, span } from './dom.js';
import { asCount, asShare, shortParameters } from './text.js';
/** @import { Child } from './dom.js' */
/** @import { Ranked } from './ranking.js' */
/** @import { Name } from './stacks.js' */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [hint] what it means
 * @property {(row: Row) => number | string} value what it sorts by
 * @property {(row: Row) => number} [tier] rows of a higher tier come later, in either direction
 * @property {(row: Row) => Child} cell
 * @property {'name' | 'wide' | 'pair' | 'minor'} [layout] a narrow window leaves the minor ones out
 */
/** @typedef {{title: string, reversed: boolean}} Sorting */

const ROWS_AT_ONCE = 200;

/** @param {{name: string, short: string, assembly: string, group?: boolean}} name */
export function nameLabel({ name, short, assembly, group }) {
  const parameters = shortParameters({ name, short });
  const namespace = short === name || parameters ? '' : /^[\w.]+(?=\.)/.exec(name)?.[0];
  const home = group || short === `[${assembly}]` ? '' : [...new Set([namespace, assembly])].filter(Boolean).join(' · ');
  return element('span', { class: 'label', title: name }, short, span('faint', parameters), span('assembly', home));
}

/** A name, and beneath it what the method was doing. @param {Name} name @param {string} [doing] */
export function nameAndDoing(name, doing) {
  return doing ? span('two-lines', nameLabel(name), element('span', { class: 'doing', title: doing }, doing)) : nameLabel(name);
}

/** @param {string} figure @param {number} part @param {number} whole */
export function meter(figure, part, whole) {
  return element('span', { class: 'meter', style: `--share:${percent(Math.min(1, part / (whole || 1)))}` },
    span('figure', figure), span('share', asShare(part, whole)));
}

/** @param {KeyboardEvent} event */
function moveAmongRows(event) {
  const row = /** @type {HTMLElement} */ (event.target);
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling, Enter: row }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
  next.click();
}

/**
 * Shows the first rows and the chosen one, however far down that is.
 * @template Row
 * @param {Column<Row>[]} columns @param {Row[]} rows @param {Sorting} sorting is kept up to date
 * @param {{isChosen: (row: Row) => boolean, choose: (row: Row) => void}} [selection]
 */
export function sortableTable(columns, rows, sorting, selection) {
  const holder = box('table');
  let limit = ROWS_AT_ONCE;

  /** @param {Column<Row>} column @param {Column<Row>} sorted */
  function heading(column, sorted) {
    const direction = (column.layout === 'name') === sorting.reversed ? 'descending' : 'ascending';
    return element('th', { class: column.layout, title: column.hint, 'aria-sort': column === sorted ? direction : undefined }, button(column.title, () => {
      Object.assign(sorting, { title: column.title, reversed: column === sorted && !sorting.reversed });
      draw();
      holder.parentElement?.scrollTo(0, 0);
    }));
  }

  /** @param {Row} row @param {boolean} takesTab */
  function line(row, takesTab) {
    const result = element('tr', {}, ...columns.map((column) => element('td', { class: column.layout }, column.cell(row))));
    if (!selection) return result;
    result.tabIndex = takesTab ? 0 : -1;
    result.ariaCurrent = String(selection.isChosen(row));
    result.addEventListener('click', () => {
      for (const other of holder.querySelectorAll('tr[tabindex]')) {
        other.ariaCurrent = String(other === result);
        other.setAttribute('tabindex', other === result ? '0' : '-1');
      }
      selection.choose(row);
    });
    return result;
  }

  function draw() {
    const sorted = columns.find(({ title }) => title === sorting.title) ?? columns[0];
    const ordered = rows.map((row) => ({ row, value: sorted.value(row), tier: sorted.tier?.(row) ?? 0 }))
      .sort(({ value: a }, { value: b }) => (sorting.reversed ? -1 : 1) * (typeof a === 'string' ? a.localeCompare(String(b)) : Number(b) - a))
      .sort((a, b) => a.tier - b.tier);
    const chosenAt = ordered.findIndex(({ row }) => selection?.isChosen(row));
    const lines = ordered.filter((_, i) => i < limit || i === chosenAt).map(({ row }, i) => line(row, i === Math.min(Math.max(chosenAt, 0), limit)));
    if (chosenAt > limit) lines[limit].classList.add('after-gap');
    refill(holder, [
      element('table', {},
        element('thead', {}, element('tr', {}, ...columns.map((column) => heading(column, sorted)))),
        element('tbody', { keydown: moveAmongRows }, ...lines)),
      rows.length === 0 && box('empty', 'Nothing here.'),
      rows.length > lines.length && button(`Show more of the other ${asCount(rows.length - lines.length)}`, showMore, { class: 'more', 'data-key': 'more' }),
    ]);
  }

  /** The focus goes on to the first new row, as the button moves away or is gone. */
  function showMore() {
    const shown = limit;
    limit *= 3;
    draw();
    const first = holder.querySelector('tbody')?.rows[shown];
    if (!first) return;
    first.tabIndex = Math.max(first.tabIndex, -1);
    first.focus();
  }

  draw();
  // By then the caller has put the table into the page.
  queueMicrotask(() => holder.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' }));
  return holder;
}

/** @param {Ranked[]} rows @param {number} whole @param {(amount: number) => string} format @param {(name: Name) => void} open */
export function barList(rows, whole, format, open) {
  return box('bars', ...rows.map(({ name, amount, doing }) =>
    element('button', { click: () => open(name) }, meter(format(amount), amount, whole), nameAndDoing(name, doing))));
}
