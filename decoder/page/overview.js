// The first view: totals, what stands out, and the leaders of each metric.
import { box, card, element, remark, span } from './dom.js';
import { findingsCard } from './findings.js';
import { caveats } from './frame.js';
import { rank } from './ranking.js';
import { barList } from './table.js';
import { asCount, asMany, asTime } from './text.js';
import { chosenThreadCount, processCard } from './threads.js';
import { pauseSummary } from './timeline.js';
/** @import { Metric } from './metrics.js' */
/** @import { Ranked } from './ranking.js' */
/** @import { Report } from './report.js' */
/** @import { Weights } from './run.js' */

/** @typedef {{metric: Metric, weights: Weights, ranked: Ranked[]}} Leaders */

const LEADER_LIMIT = 6;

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
  const openTimeline = () => update({ view: 'Timeline' });
  return box('tiles',
    tile(state.range ? 'Range' : 'Ran', asTime(run.duration(state)), asMany(chosenThreadCount(report), 'thread'), openTimeline),
    ...summedMetrics(report).map((metric) => {
      const estimated = !metric.samplesTime && run.samples(metric) > 0 ? 'about ' : '';
      const detail = metric.measure === 'count' ? metric.heading : estimated + asMany(run.sum(metric, state, 'count'), metric.noun);
      return tile(metric.label, metric.format(run.sum(metric, state)), detail, () => update({ view: 'Flame graph', metric }));
    }),
    run.data.pauses.length + run.data.other_pauses.length > 0 && tile('GC pauses', asTime(pauses.ns), asMany(pauses.count, 'collection'), openTimeline));
}

/** @param {Report} report @param {Metric} metric @param {boolean} classes @returns {Leaders} */
export function leadersOf({ run, state }, metric, classes = metric.hasClasses) {
  const weights = run.weigh(metric, state);
  return { metric, weights, ranked: rank(run.stacks, weights, classes) };
}

/** @param {Report} report @param {Leaders} leaders */
export function leaderCard({ update }, { metric, weights, ranked }) {
  if (ranked.length === 0) return undefined;
  const classes = ranked[0].name.isClass;
  return card(`${metric.label} by ${classes ? 'class' : metric.frameNoun}`,
    barList(ranked.slice(0, LEADER_LIMIT), weights.total[0], metric.format, (chosen) => update({ view: 'Methods', metric, chosen, classes, search: '' })),
    ranked.length > LEADER_LIMIT && remark(`And ${asCount(ranked.length - LEADER_LIMIT)} more.`));
}

/** @param {Report} report */
export function overviewView(report) {
  const leaders = summedMetrics(report).map((metric) => leadersOf(report, metric));
  const { data } = report.run;
  const notes = caveats(data);
  if (data.unsampled_ns > 0) notes.push(`The run used another ${asTime(data.unsampled_ns)} of CPU time that no sample covers.`);
  const cards = leaders.flatMap((ofMetric) => (ofMetric.metric.leadsByMethodToo ? [ofMetric, leadersOf(report, ofMetric.metric, false)] : [ofMetric]));
  return box('scroller',
    tiles(report),
    findingsCard(report),
    notes.length > 0 && element('section', { class: 'notes', 'aria-label': 'Notes' }, ...notes.map((note) => box('faint', note))),
    processCard(report),
    box('cards', ...cards.map((ofMetric) => leaderCard(report, ofMetric))));
}
