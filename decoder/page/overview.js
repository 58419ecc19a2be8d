// The first view: totals, what stands out, and the leaders of each metric.
import { box, card, element, remark, span } from './dom.js';
import { findingsCard } from './findings.js';
import { caveats } from './frame.js';
import { holderCard } from './locks.js';
import { culpritsWithLines, showRow } from './methods.js';
import { rank } from './ranking.js';
import { routeCard } from './requests.js';
import { barList } from './table.js';
import { asCount, asMany, asTime } from './text.js';
import { chosenThreadCount, processCard } from './threads.js';
import { pauseSummary } from './timeline.js';
/** @import { Metric } from './metrics.js' */
/** @import { Ranked } from './ranking.js' */
/** @import { Report } from './report.js' */

const LEADER_LIMIT = 6;
const TILES_IN_A_LINE = 9;

/** @param {string} label @param {string} figure @param {string} detail @param {() => void} click */
function tile(label, figure, detail, click) {
  return element('button', { class: 'tile', click }, span('faint', label), span('big', figure), span('faint', detail));
}

/** One metric for each topic. Its count stands beside it. @param {Report} report */
const summedMetrics = ({ run }) => run.metrics.filter(({ isSecondary }) => !isSecondary);

/** @param {Report} report */
function tiles(report) {
  const { run, state, update } = report;
  const pauses = pauseSummary(report);
  const pausesScope = state.thread === undefined && !run.route ? '' : ' of the whole process';
  const openTimeline = () => update({ view: 'Timeline' });
  const { request_count: requests, route_count: routes } = run.data;
  const row = box('tiles',
    tile(state.range ? 'Range' : 'Ran', asTime(run.duration(state)), asMany(chosenThreadCount(report), 'thread'), openTimeline),
    routes > 0 && tile('Requests', asCount(requests), `${asMany(routes, 'route')}${state.range || state.thread !== undefined || run.route ? ' in the whole run' : ''}`, () => update({ view: 'Requests' })),
    ...summedMetrics(report).map((metric) => {
      const estimated = !metric.samplesTime && run.samples(metric) > 0 ? 'about ' : '';
      const detail = metric.measure === 'count' ? metric.heading : estimated + asMany(run.sum(metric, state, 'count'), metric.noun);
      return tile(metric.label, metric.format(run.sum(metric, state)), detail, () => update({ view: 'Flame graph', metric }));
    }),
    run.data.pauses.length + run.data.other_pauses.length > 0 && tile('GC pauses', asTime(pauses.ns), asMany(pauses.count, 'collection') + pausesScope, openTimeline));
  // Too many for one line make two even ones.
  if (row.childElementCount > TILES_IN_A_LINE) row.style.setProperty('--least-share', `${100 / Math.ceil(row.childElementCount / 2)}%`);
  return row;
}

/** The leading methods of a metric, and its leading classes if they are wanted. @param {Report} report @param {Metric} metric @param {boolean} withClasses */
export function leaderCards({ run, state, update }, metric, withClasses) {
  const { stacks } = run;
  const weights = run.weigh(metric, state);
  const bySelf = state.bySelf || !metric.hasCulprits;
  /** @param {string} subject @param {Ranked[]} ranked */
  const leaderCard = (subject, ranked) => ranked.length > 0 && card(`${metric.label} by ${subject}`,
    barList(ranked.slice(0, LEADER_LIMIT), weights.total[0], metric.format, (name) => update({ ...showRow(name), metric, bySelf: state.bySelf })),
    ranked.length > LEADER_LIMIT && remark(`And ${asCount(ranked.length - LEADER_LIMIT)} more.`));
  return [
    bySelf ? leaderCard(metric.hasCulprits ? 'innermost frame' : metric.frameNoun, rank(stacks, weights, false))
      : leaderCard("the program's method", culpritsWithLines({ run, state: { ...state, metric }, update }, weights)),
    withClasses && leaderCard('class', rank(stacks, weights, true)),
  ];
}

/** @param {Report} report */
export function overviewView(report) {
  const { data } = report.run;
  const notes = caveats(data);
  if (data.unsampled_ns > 0) notes.push(`The run used another ${asTime(data.unsampled_ns)} of CPU time that no sample covers.`);
  if (notes.length > 0 && (report.state.range || report.state.thread !== undefined || report.run.route)) notes.unshift('These notes are of the whole run.');
  return box('scroller',
    tiles(report),
    findingsCard(report),
    notes.length > 0 && element('section', { class: 'notes', 'aria-label': 'Notes' }, ...notes.map((note) => box('faint', note))),
    processCard(report),
    box('cards', routeCard(report), ...summedMetrics(report).flatMap((metric) =>
      [...leaderCards(report, metric, metric.leadsByMethodToo), metric.name === 'lock' && holderCard(report)])));
}
