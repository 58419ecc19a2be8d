// What stands out, in sentences.
import { neighbours } from './ranking.js';
import { nativeCode } from './stacks.js';
import { asBytes, asMany, asShare, asTime } from './text.js';
import { pauseSummary } from './timeline.js';
/** @import { Kind } from './kinds.js' */
/** @import { Ranked } from './ranking.js' */
/** @import { Report, ReportState } from './report.js' */
/** @import { Name } from './stacks.js' */
/** @import { Weights } from './run.js' */

/** @typedef {{kind: Kind, weights: Weights, ranked: Ranked[]}} Leaders */
/**
 * @typedef {object} Finding
 * @property {string[]} words every second part is a name
 * @property {Partial<ReportState>} shownBy
 * @property {boolean} [isAlarming]
 */

const NOTABLE_SHARE = 0.05;
const ALARMING_SHARE = 0.2;
const NOTABLE_OVERHEAD = 0.1;
const NOTABLE_EXCEPTIONS = 10;
const NOTABLE_PINNED_BYTES = 1e6;
const ENOUGH_SAMPLES = 20;
const OPEN_WAIT_LIMIT = 3;

/** @param {Name} name */
const isRecorder = ({ recorder = false }) => recorder;

/** @param {Report} report @param {Leaders} leaders @returns {Finding[]} */
function leaderFindings({ run, state }, { kind, weights, ranked }) {
  const top = ranked.find(({ name }) => !isRecorder(name) && name.id !== nativeCode.id);
  const whole = weights.total[0];
  const ofRun = whole / run.duration(state);
  if (!top || (['lock', 'jit'].includes(kind.name) && ofRun < NOTABLE_SHARE)) return [];
  if (kind.name === 'exception' && whole < NOTABLE_EXCEPTIONS) return [];
  if (kind.name === 'pinned-bytes' && whole < NOTABLE_PINNED_BYTES) return [];
  if (kind.counts === 'sample' && run.sum(kind, state, 'count') < ENOUGH_SAMPLES) return [];
  const { name, amount } = top;
  const share = `${asShare(amount, whole)} (${kind.format(amount)})`;
  const caller = name.isClass && neighbours(run.stacks, weights, name).callers[0];
  const source = caller ? [`; ${asShare(caller.amount, amount)} of that is in `, caller.name.short, '.'] : ['.'];
  const sentence = (/** @type {string} */ claim) => ['', name.short, ` ${claim}${source[0]}`, ...source.slice(1)];
  /** @type {Record<string, string[]>} */
  const sentences = {
    cpu: sentence(`is the program's busiest code, with ${share} of the CPU time`),
    wall: sentence(`is where threads spend the most time, ${share}`),
    calls: sentence(`has the most self time of the calls, ${share}`),
    'alloc-bytes': sentence(`is allocated most, with ${share} of the bytes`),
    'pinned-bytes': sentence(`is allocated most on the pinned object heap, with ${share} of its bytes`),
    lock: sentence(`is the lock that is waited for longest, ${share}`),
    exception: sentence(`is thrown most, ${asMany(amount, 'time')}`),
    jit: [`Compiling took ${asTime(whole)}, as much as ${asShare(ofRun, 1)} of the time; the slowest was `, name.short, '.'],
  };
  return [{
    words: sentences[kind.name],
    shownBy: { view: 'Methods', kind, chosen: name, classes: name.isClass, search: '' },
    isAlarming: kind.name === 'lock' && ofRun >= ALARMING_SHARE,
  }];
}

/** @param {Report} report @param {Leaders} leaders @returns {Finding[]} */
function overheadFindings({ run: { stacks } }, { kind, weights }) {
  const share = kind.name === 'cpu' ? stacks.weightWith(weights.self, stacks.names.map(isRecorder)) / weights.total[0] : 0;
  return share >= NOTABLE_OVERHEAD ? [{
    words: [`logprof's own recording took ${asShare(share, 1)} of the CPU time. Record less for truer times.`],
    shownBy: { view: 'Methods', kind, search: '' },
  }] : [];
}

/** @param {Report} report @returns {Finding[]} */
function pauseFindings(report) {
  const { ns, longest } = pauseSummary(report);
  const share = ns / report.run.duration(report.state);
  return share >= NOTABLE_SHARE ? [{
    words: [`The collector paused the program for ${asShare(share, 1)} of the time, and for up to ${asTime(longest)} at once.`],
    shownBy: { view: 'Timeline' },
    isAlarming: share >= ALARMING_SHARE,
  }] : [];
}

/** @param {Report} report @returns {Finding[]} */
function growthFindings({ run: { data: { shots } } }) {
  const last = shots.at(-1);
  const path = last?.grown?.first[0];
  if (!last || !path || last.bytes < shots[0].bytes * (1 + NOTABLE_SHARE)) return [];
  return [{
    words: [`Live objects grew from ${asBytes(shots[0].bytes)} to ${asBytes(last.bytes)} over ${shots.length} heap shots, most of all under `, path.words[0], '.'],
    shownBy: { view: 'Heap', shot: shots.length - 1 },
    isAlarming: true,
  }];
}

/** @param {Report} report @returns {Finding[]} */
function openWaitFindings({ run }) {
  const waits = run.data.open_waits;
  const kind = run.kinds.find(({ name }) => name === 'lock');
  const shownBy = { view: 'Flame graph', ...(kind && { kind }) };
  return [
    ...waits.slice(0, OPEN_WAIT_LIMIT).map(({ thread, lock, ns }) => ['When the log ended, ', thread, ` had been waiting ${asTime(ns)} for a lock on `, lock, '.']),
    ...(waits.length > OPEN_WAIT_LIMIT ? [[`So had ${asMany(waits.length - OPEN_WAIT_LIMIT, 'more thread')}.`]] : []),
  ].map((words) => ({ words, shownBy, isAlarming: true }));
}

/** The alarming ones come first. @param {Report} report @param {Leaders[]} leaders */
export function findings(report, leaders) {
  return [
    ...openWaitFindings(report),
    ...growthFindings(report),
    ...leaders.flatMap((ofKind) => leaderFindings(report, ofKind)),
    ...pauseFindings(report),
    ...leaders.flatMap((ofKind) => overheadFindings(report, ofKind)),
  ].sort((a, b) => Number(b.isAlarming ?? false) - Number(a.isAlarming ?? false));
}
