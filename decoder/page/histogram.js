// How many requests of a route took how long. The axis is logarithmic, so that a slow tail has room.
import { box, element, hideTooltip, percent, showTooltip } from './dom.js';
import { asMany, asShare, asTime } from './text.js';
/** @import { RouteData } from './data.js' */

/** From 0 at the left to 1. @param {RouteData['bins']} bins @param {number} ns */
function placeAmongBins(bins, ns) {
  const index = Math.max(0, bins.findLastIndex((bin) => bin.from_ns <= ns));
  const { from_ns: from, to_ns: to } = bins[index];
  return (index + Math.min(1, (ns - from) / (to - from))) / bins.length;
}

/** @param {RouteData} route @param {number | undefined} chosenNs the duration of the request whose waterfall is shown */
export function latencyHistogram(route, chosenNs) {
  const { bins } = route;
  const peak = Math.max(...bins.map(({ count }) => count));
  const chosenBin = bins.findLast((bin) => bin.from_ns <= (chosenNs ?? -1));
  const bars = bins.map((bin) => {
    const [range, count] = [`${asTime(bin.from_ns)} – ${asTime(bin.to_ns)}`, asMany(bin.count, 'request')];
    return element('div', {
      class: bin === chosenBin ? 'bin chosen' : 'bin',
      role: 'listitem',
      'aria-label': `${range}: ${count}`,
      'aria-hidden': bin.count === 0,
      // One slow request among a million must still be seen.
      style: `--share:${percent(bin.count > 0 ? Math.max(bin.count / peak, 0.04) : 0)}`,
      pointermove: (/** @type {MouseEvent} */ event) => showTooltip(event, [box('faint', range), box('figures', `${count} (${asShare(bin.count, route.count)})`)]),
    });
  });
  /** @param {string} label @param {number} ns @param {number} line */
  function mark(label, ns, line) {
    const place = placeAmongBins(bins, ns);
    const side = place < 0.6 ? `left:${percent(place)}` : `right:${percent(1 - place)}`;
    return element('div', { class: place < 0.6 ? 'mark' : 'mark leftward', style: `${side};top:${15 * line}px` }, `${label} ${asTime(ns)}`);
  }
  const edges = [bins[0].from_ns, ...bins.map((bin) => bin.to_ns)];
  const ticks = [...new Set([0, 1, 2, 3].map((quarter) => Math.floor((quarter * bins.length) / 4)))];
  return box('histogram',
    element('div', { class: 'bins', role: 'list', mouseleave: hideTooltip }, ...bars),
    mark('Median', route.p50_ns, 0), mark('99%', route.p99_ns, 1),
    box('axis', ...ticks.map((edge) => element('span', { style: `left:${percent(edge / bins.length)}` }, asTime(edges[edge])))));
}
