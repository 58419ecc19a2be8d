// What stands out, in sentences.
import { neighbours } from './ranking.js';
import { nativeCode } from './stacks.js';
import { asBytes, asMany, asShare, asTime } from './text.js';
import { pauseSummary } from './timeline.js';
/** @import { Metric } from './metrics.js' */
/** @import { Ranked } from './ranking.js' */
/** @import { Report, ReportState } from './report.js' */
/** @import { Name } from './stacks.js' */
/** @import { Weights } from './run.js' */

/** @typedef {{metric: Metric, weights: Weights, ranked: Ranked[]}} Leaders */
/**
 * @typedef {object} Finding
 * @property {string[]} words every second part is a name
 * @property {Partial<ReportState>} shownBy
 * @property {boolean} [isAlarming]
 */

const NOTABLE_SHARE = 0.05;
const ALARMING_SHARE = 0.2;
const NOTABLE_OVERHEAD = 0.1;
const ENOUGH_SAMPLES = 20;
const OPEN_WAIT_LIMIT = 3;

/** @param {Name} name */
const isRecorder = ({ recorder = false }) => recorder;

/**
 * Fills in a sentence from the table of topics, and returns the words of a finding.
 * @param {string} sentence has {name} once, and any of the placeholders in `figures`
 * @param {string} name @param {Record<string, string>} figures
 */
function fillSentence(sentence, name, figures) {
  const [before, after] = sentence.replace(/\{(\w+)\}/g, (placeholder, key) => figures[key] ?? placeholder).split('{name}');
  return [before, name, after ?? ''];
}

/** @param {Report} report @param {Leaders} leaders @returns {Finding[]} */
function leaderFindings({ run, state }, { metric, weights, ranked }) {
  const top = ranked.find(({ name }) => !isRecorder(name) && name.id !== nativeCode.id);
  const rule = metric.finding;
  const whole = weights.total[0];
  const percentOfRun = (100 * whole) / run.duration(state);
  if (!top || !rule || whole < rule.leastAmount || percentOfRun < rule.leastPercentOfRun) return [];
  if (metric.samplesTime && run.sum(metric, state, 'count') < ENOUGH_SAMPLES) return [];
  const { name, amount } = top;
  const [before, subject, after] = fillSentence(rule.sentence, name.short, {
    share: `${asShare(amount, whole)} (${metric.format(amount)})`,
    times: asMany(amount, 'time'),
    whole: metric.format(whole),
    of_run: asShare(percentOfRun, 100),
  });
  const caller = name.isClass && neighbours(run.stacks, weights, name).callers[0];
  const ending = caller ? [`${after}; ${asShare(caller.amount, amount)} of that is in `, caller.name.short, '.'] : [`${after}.`];
  return [{
    words: [before, subject, ...ending],
    shownBy: { view: 'Methods', metric, chosen: name, classes: name.isClass, search: '' },
    isAlarming: rule.alarmingPercentOfRun > 0 && percentOfRun >= rule.alarmingPercentOfRun,
  }];
}

/**
 * The recorder's frames are native. Where those are hidden, only its share of the whole run is known.
 * @param {Report} report @param {Leaders} leaders @returns {Finding[]}
 */
function overheadFindings({ run: { stacks, data } }, { metric, weights }) {
  if (metric.name !== 'cpu') return [];
  const hasFrames = !stacks.hidesNative && stacks.names.some(isRecorder);
  const share = hasFrames ? stacks.weightWith(weights.self, stacks.names.map(isRecorder)) / weights.total[0] : data.recorder_share;
  return share >= NOTABLE_OVERHEAD ? [{
    words: [`logprof's own recording took ${asShare(share, 1)} of the CPU time. Record less for truer times.`],
    shownBy: { view: 'Methods', metric, search: '' },
  }] : [];
}

/** @param {Report} report @returns {Finding[]} */
function pauseFindings(report) {
  const { ns, longest } = pauseSummary(report);
  const share = ns / report.run.processTime(report.state);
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
  const metric = run.metrics.find(({ name }) => name === 'lock');
  const shownBy = { view: 'Flame graph', ...(metric && { metric }) };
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
    ...leaders.flatMap((ofMetric) => leaderFindings(report, ofMetric)),
    ...pauseFindings(report),
    ...leaders.flatMap((ofMetric) => overheadFindings(report, ofMetric)),
  ].sort((a, b) => Number(b.isAlarming ?? false) - Number(a.isAlarming ?? false));
}
