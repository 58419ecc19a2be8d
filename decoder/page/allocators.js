// Who allocated the objects of a class in a heap shot.
import { box, card, element, remark, span } from './dom.js';
import { showRow } from './methods.js';
import { meter } from './table.js';
import { asBytes, asCount, asMany, fileName, nameKey, shortName } from './text.js';
/** @import { Allocators, HeapClass, Shot } from './data.js' */
/** @import { Report } from './report.js' */

/** A method that the table of allocations has leads there. @param {Report} report @param {Allocators} allocators */
function allocatorList({ run, update }, { first, bytes: whole, method_count: methodCount }) {
  const metric = run.metrics.find(({ name }) => name === 'alloc-bytes');
  const rows = first.map(({ name, id, assembly, count, bytes, file, line, beneath }) => {
    const chosen = run.stacks.names.find((other) => other.key === nameKey(id, assembly, false));
    const details = [asMany(count, 'object'), file && `${fileName(file)}:${line}`, beneath && `in ${shortName(beneath)}`];
    const content = [meter(asBytes(bytes), bytes, whole), element('span', { title: name }, span('method', shortName(name)), span('faint', details.filter(Boolean).join(' · ')))];
    if (!chosen || !metric) return element('div', {}, ...content);
    return element('button', { click: () => update({ ...showRow(chosen), metric, thread: undefined, range: undefined }) }, ...content);
  });
  return [box('allocators', ...rows), methodCount > first.length && remark(`And ${asMany(methodCount - first.length, 'smaller one')}.`)];
}

/** Where the log does not tell of the live objects, all allocations of the class stand in. @param {Report} report @param {Shot} shot @param {HeapClass} row */
export function allocatorCard(report, shot, row) {
  const { data } = report.run;
  /** @param {Allocators} allocators */
  const isOfRow = ({ name, assembly }) => name === row.name && assembly === row.assembly;
  const title = `Who allocated ${shortName(row.name)}`;
  const live = shot.allocators?.find(isOfRow);
  if (live) {
    return card(title, ...allocatorList(report, live),
      remark(live.count < row.count ? `These are ${asCount(live.count)} of the ${asMany(row.count, 'live object')}. The log does not tell of the others.` : 'These are the live objects.'));
  }
  const all = data.allocators.find(isOfRow);
  const advice = data.origins_advice ?? (shot.allocators ? 'The log does not tell who allocated them.' : 'The last shot tells who allocated them.');
  if (!all) return card(title, remark(`${asMany(row.count, 'object')} of this class ${row.count === 1 ? 'is' : 'are'} alive. ${advice}`));
  const isEstimate = data.recorded.some(({ name, samples }) => name === 'alloc-bytes' && samples > 0);
  return card(title, ...allocatorList(report, all),
    remark(`This is ${isEstimate ? 'an estimate of ' : ''}all that the run allocated of this class, and not only the live objects. ${advice}`));
}
