// One request from its start to its end, with a bar for each of its spans, awaits and waits.
import { box, card, element, percent, remark, span } from './dom.js';
import { asBytes, asMany, asTime } from './text.js';
import { splitBar, splitLegend, timeParts } from './time_split.js';
import { timeAxis } from './timeline.js';
/** @import { RequestData, StepData } from './data.js' */

const DEEPEST_INDENT = 8;

/** A place is not repeated from the row above. @param {StepData} step @param {StepData | undefined} previous @param {number} lengthNs of the request */
function stepRow(step, previous, lengthNs) {
  const start = Math.min(step.offset_ns / lengthNs, 1);
  const width = Math.min(step.duration_ns / lengthNs, 1 - start);
  const ending = step.is_unfinished ? 'had not ended' : step.status !== undefined && `status ${step.status}`;
  const place = step.place !== previous?.place && (step.place ?? "outside the program's methods");
  const title = [step.name, step.place, ending, `from ${asTime(step.offset_ns)}, for ${asTime(step.duration_ns)}`].filter(Boolean).join('\n');
  const row = element('div', { class: 'step', role: 'listitem' },
    element('span', { class: 'two-lines', style: `padding-left:${12 * Math.min(step.depth, DEEPEST_INDENT)}px` },
      span('label', step.name, ending && span('assembly', ending)), place && span('doing', place)),
    span('figure', `${step.is_unfinished ? '≥ ' : ''}${asTime(step.duration_ns)}`),
    span('track', element('span', { class: `is-${step.kind}`, style: `left:min(${percent(start)}, 100% - 2px);width:${percent(width)}` })));
  row.title = title;
  return row;
}

/** @param {RequestData} request @param {boolean} othersHaveAwaits */
function waterfallRemark({ steps, omitted_steps: omitted, has_awaits: hasAwaits, parts_ns: parts }, othersHaveAwaits) {
  const sentences = [
    steps.length + omitted === 0 && 'No span, await or wait was recorded in this request.',
    omitted > 0 && `${asMany(omitted, 'more step')} did not fit.`,
    !hasAwaits && parts[timeParts.findIndex(({ style }) => style === 'await')] > 0 &&
      (othersHaveAwaits ? 'Awaits are sampled under load, and those of this request were not taken.' : 'On .NET, the option awaits records what a request awaits.'),
  ].filter(Boolean);
  return sentences.length > 0 && remark(sentences.join(' '));
}

/** @param {RequestData} request @param {boolean} othersHaveAwaits */
export function waterfallCard(request, othersHaveAwaits) {
  const lengthNs = Math.max(request.duration_ns, 1);
  const facts = [
    `${asTime(request.duration_ns)}, from ${asTime(request.start_ns)} into the run`,
    request.status !== undefined && `status ${request.status}`,
    request.allocated !== undefined && `${asBytes(request.allocated)} allocated`,
  ];
  return card('Waterfall',
    box('figures', 'Trace ', span('trace-id', request.trace_id), span('faint', ` · ${facts.filter(Boolean).join(' · ')}`)),
    splitBar(request.parts_ns), splitLegend(request.parts_ns, 1),
    request.steps.length > 0 && box('step heading', span(''), span(''), timeAxis(0, lengthNs, 6)),
    request.steps.length > 0 && element('div', { class: 'steps', role: 'list', tabindex: 0, 'aria-label': 'Steps' }, ...request.steps.map((step, i, all) => stepRow(step, all[i - 1], lengthNs))),
    waterfallRemark(request, othersHaveAwaits));
}
