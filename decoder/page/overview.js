// The first view: totals, what stands out, and the leaders of each kind.
import { box, card, element, remark, span } from './dom.js';
import { findings } from './findings.js';
import { caveats } from './frame.js';
import { rank } from './ranking.js';
import { barList } from './table.js';
import { asCount, asMany, asTime } from './text.js';
import { pauseSummary } from './timeline.js';
/** @import { Leaders } from './findings.js' */
/** @import { Kind } from './kinds.js' */
/** @import { Report } from './report.js' */

const LEADER_LIMIT = 6;

/** @param {string} label @param {string} figure @param {string} detail @param {() => void} click */
function tile(label, figure, detail, click) {
  return element('button', { class: 'tile', click }, span('faint', label), span('big', figure), span('faint', detail));
}

/** Objects are counted beside their bytes. @param {Report} report */
const summedKinds = ({ run }) => run.kinds.filter(({ name }) => name !== 'alloc-count');

/** @param {Report} report */
function tiles(report) {
  const { run, state, update } = report;
  const pauses = pauseSummary(report);
  const openTimeline = () => update({ view: 'Timeline' });
  return box('tiles',
    tile(state.range ? 'Range' : 'Ran', asTime(run.duration(state)), asMany(state.thread === undefined ? run.data.threads.length : 1, 'thread'), openTimeline),
    ...summedKinds(report).map((kind) => {
      const estimated = kind.measure === 'bytes' && run.samples(kind) > 0 ? 'about ' : '';
      const detail = kind.measure === 'count' ? 'thrown' : estimated + asMany(run.sum(kind, state, 'count'), kind.counts);
      return tile(kind.label, kind.format(run.sum(kind, state)), detail, () => update({ view: 'Flame graph', kind }));
    }),
    run.data.pauses.length > 0 && tile('GC pauses', asTime(pauses.ns), asMany(pauses.count, 'collection'), openTimeline));
}

/** @param {Report} report @param {Kind} kind @param {boolean} classes @returns {Leaders} */
export function leadersOf({ run, state }, kind, classes = kind.hasClasses) {
  const weights = run.weigh(kind, state);
  return { kind, weights, ranked: rank(run.stacks, weights, classes) };
}

/** @param {Report} report @param {Leaders} leaders */
export function leaderCard({ update }, { kind, weights, ranked }) {
  if (ranked.length === 0) return undefined;
  const classes = ranked[0].name.isClass;
  return card(`${kind.label} by ${classes ? 'class' : 'method'}`,
    barList(ranked.slice(0, LEADER_LIMIT), weights.total[0], kind.format, (chosen) => update({ view: 'Methods', kind, chosen, classes, search: '' })),
    ranked.length > LEADER_LIMIT && remark(`And ${asCount(ranked.length - LEADER_LIMIT)} more.`));
}

/** @param {Report} report */
export function overviewView(report) {
  const leaders = summedKinds(report).map((kind) => leadersOf(report, kind));
  const found = findings(report, leaders).map(({ words, shownBy, isAlarming }) =>
    element('button', { class: isAlarming ? 'finding alarming' : 'finding', click: () => report.update(shownBy) },
      ...words.map((part, i) => (i % 2 ? element('strong', {}, part) : part))));
  const { data } = report.run;
  const notes = caveats(data);
  if (data.unsampled_ns > 0) notes.push(`The run used another ${asTime(data.unsampled_ns)} of CPU time that no sample covers.`);
  const cards = leaders.flatMap((ofKind) => (ofKind.kind.name === 'alloc-bytes' ? [ofKind, leadersOf(report, ofKind.kind, false)] : [ofKind]));
  return box('scroller',
    tiles(report),
    card('What stands out', ...found, found.length === 0 && remark('Nothing does.')),
    notes.length > 0 && element('section', { class: 'notes', 'aria-label': 'Notes' }, ...notes.map((note) => box('faint', note))),
    box('cards', ...cards.map((ofKind) => leaderCard(report, ofKind))));
}
