// Where the time of requests went, as a bar of coloured parts.
import { box, element, percent, span } from './dom.js';
import { asShare, asTime } from './text.js';

/** In the order of enum time_part in analyses/request.h. */
export const timeParts = [
  { style: 'cpu', label: 'CPU', hint: 'Running, summed over its threads' },
  { style: 'wait', label: 'Blocked', hint: 'A thread of the request waited, as for a lock or a task' },
  { style: 'await', label: 'Awaiting', hint: 'No thread worked on the request' },
  { style: 'gc', label: 'GC pauses', hint: 'The collector had stopped the process' },
  { style: 'unexplained', label: 'Unexplained', hint: 'What the other parts leave, such as waiting for a CPU' },
];

/** A request that uses several threads at once has more of this than it lasts. @param {number[]} parts */
export const sumOfParts = (parts) => parts.reduce((sum, ns) => sum + ns, 0);

/** @param {number[]} parts */
export function splitBar(parts) {
  const whole = sumOfParts(parts);
  const words = timeParts.flatMap(({ label }, i) => (parts[i] > 0 ? `${label} ${asShare(parts[i], whole)}` : [])).join(', ');
  return element('span', { class: 'split-bar', role: 'img', title: words, 'aria-label': words },
    ...timeParts.map(({ style }, i) => parts[i] > 0 && element('span', { class: `is-${style}`, style: `width:${percent(parts[i] / whole)}` })));
}

/** The parts in words, each beside its colour. @param {number[]} parts @param {number} count of the requests that they are the sum of */
export function splitLegend(parts, count) {
  return box('split-legend', ...timeParts.map(({ style, label, hint }, i) => parts[i] > 0 && element('span', { title: hint },
    span(`key is-${style}`, label), ' ', span('figure', asTime(parts[i] / count)), ' ', span('faint', asShare(parts[i], sumOfParts(parts))))));
}
