// The page for one profile: its state, its filters, and which view is shown.
import { choiceField, commonFields, flagField, keepInAddress, nameField, sortingField, textField } from './address.js';
import { box, button, choice, span } from './dom.js';
import { flameGraph } from './flame.js';
import { labelTexts, showFrame } from './frame.js';
import { heapView } from './heap.js';
import { methodsView, openRow } from './methods.js';
import { withFormats } from './metrics.js';
import { leaderCards, overviewView } from './overview.js';
import { requestsView, routeMenu } from './requests.js';
import { Run } from './run.js';
import { Stacks } from './stacks.js';
import { asMany, asShare, shortCommand } from './text.js';
import { threadMenu } from './threads.js';
import { rangeText, timelineView, timeStrip } from './timeline.js';
/** @import { AddressField, AddressFields } from './address.js' */
/** @import { ReportData, RunData } from './data.js' */
/** @import { Child } from './dom.js' */
/** @import { FlameState } from './flame.js' */
/** @import { Metric } from './metrics.js' */
/** @import { BucketRange, Scope } from './run.js' */
/** @import { Keyed, Name } from './stacks.js' */
/** @import { Sorting } from './table.js' */

/**
 * @typedef {Scope & FlameState & {view: string, metric: Metric, classes: boolean, bySelf: boolean, chosen?: Keyed, sorting: Sorting,
 *   hidesNative: boolean, shot: number, heapClass?: Keyed, heapSorting: Sorting,
 *   route?: string, routeRow?: string, routeSorting: Sorting, request?: string, requestSorting: Sorting}} ReportState
 * `route` narrows the stacks, and `routeRow` is the route that the Requests view shows.
 */
/** @typedef {{run: Run<RunData>, state: ReportState, update: (changes: Partial<ReportState>) => void}} Report */

/** The shade varies with the name, so that neighbouring frames of one family can be told apart. @param {Name} name */
function colourOf({ isClass, native, role, number }) {
  const family = isClass ? 'class' : role === 'program' ? 'program' : native ? 'native' : 'library';
  return `color-mix(in oklab,var(--${family}),var(--${family}-other) ${(number * 37) % 100}%)`;
}

/** @param {Report} report */
function flameView(report) {
  const { run, state } = report;
  const { metric } = state;
  const weights = run.weigh(metric, state);
  /** @type {[string, string][]} */
  const legend = [['var(--program)', 'Program'], ['var(--library)', 'Library'], metric.hasClasses ? ['var(--class)', 'Class'] : ['var(--native)', 'Native']];
  return flameGraph({
    stacks: run.stacks,
    weights: [weights],
    format: metric.format,
    legend,
    brief: ({ totals: [total] }) => metric.format(total),
    colour: ({ name }) => colourOf(name),
    figures: ({ totals: [total], self }) => `${metric.format(total)} (${asShare(total, weights.total[0])})${self ? ` · self ${metric.format(self)}` : ''}`,
    open: (name) => openRow(report, name),
  }, state);
}

/** @param {Metric[]} metrics @param {Metric} chosen @param {(metric: Metric) => void} choose */
export function metricChoice(metrics, chosen, choose) {
  return choice('Kind', metrics.map((metric) => /** @type {[Metric, string]} */ ([metric, metric.label])), chosen, choose);
}

/** @param {Report} report */
function filterBar(report) {
  const { run, state, update } = report;
  const hasMetric = state.view !== 'Overview';
  return box('filters',
    hasMetric && run.metrics.length > 0 && metricChoice(run.metrics, state.metric, (metric) => update({ metric })),
    threadMenu(report),
    routeMenu(report),
    (hasMetric ? [state.metric] : run.metrics).some(({ samplesTime }) => samplesTime) &&
      button('Hide native frames', () => update({ hidesNative: !state.hidesNative }),
        { 'aria-pressed': state.hidesNative, title: 'Their time goes to the method that called them' }),
    state.range && button(`${rangeText(report, state.range)}  ✕`, () => update({ range: undefined }), { class: 'narrowing', title: 'Clear the range' }),
    span('gap'),
    hasMetric && run.data.merged_share > 0 && button('Small stacks are merged', () => update({ view: 'Overview' }), { class: 'link' }));
}

/** @type {Record<string, (report: Report) => Child[]>} */
const reportViews = {
  Overview: (report) => [filterBar(report), overviewView(report)],
  'Flame graph': (report) => [filterBar(report), timeStrip(report), flameView(report)],
  Methods: (report) => [filterBar(report), timeStrip(report), methodsView(report)],
  Timeline: (report) => [filterBar(report), box('scroller', timelineView(report), box('cards', ...leaderCards(report, report.state.metric, true)))],
  Heap: heapView,
  Requests: requestsView,
};

/** It is in milliseconds, as --time takes it, and so keeps its meaning in a page with other steps. @param {Run<RunData>} run @returns {AddressField<BucketRange | undefined>} */
function rangeField(run) {
  const { from_ns: start, bucket_ns: step } = run.data;
  return {
    key: 'range',
    isGradual: true,
    write: (range) => range?.map((bucket) => `${run.startOf(bucket) / 1e6}ms`).join('-') ?? '',
    read(text) {
      const ends = /^([\d.]+)ms-([\d.]+)ms$/.exec(text)?.slice(1).map((ms) => (Math.round(Number(ms) * 1e6) - start) / step) ?? [];
      const [from, to] = [Math.max(Math.floor(ends[0]), 0), Math.min(Math.ceil(ends[1]), run.bucketCount)];
      return ends[0] < ends[1] && from < to ? [from, to] : undefined;
    },
  };
}

/** @param {Run<RunData>} run @param {ReportState} state @param {string[]} views @returns {AddressFields<ReportState>} */
function reportFields(run, state, views) {
  const { threads, thread_sets: threadSets, shots, routes } = run.data;
  return {
    ...commonFields(views, [state.metric, ...run.metrics]),
    range: rangeField(run),
    thread: choiceField('thread', [undefined, ...[...threads, ...threadSets].map(({ index }) => index)], (index) => String(index ?? '')),
    hidesNative: flagField('hide-native'),
    bySelf: flagField('by-self'),
    chosen: nameField('row'),
    shot: choiceField('shot', [state.shot, ...shots.keys()], (shot) => String(shot + 1)),
    heapClass: nameField('class'),
    heapSorting: sortingField('heap-sort'),
    route: { ...textField('route'), read: (text) => routes.find(({ name }) => name === text)?.name },
    routeRow: textField('route-row'),
    routeSorting: sortingField('route-sort'),
    request: { ...textField('request'), read: (text) => text.trim().toLowerCase() || undefined },
    requestSorting: sortingField('request-sort'),
  };
}

/** @param {ReportData} data */
export function showReport({ metrics, first_metric: firstMetric, run: data }) {
  const allMetrics = withFormats(metrics);
  // Waiting threads all end in the same few native functions, which say nothing.
  const hidesNative = allMetrics.some(({ name, includesWaiting }) => includesWaiting && data.recorded.some((recorded) => recorded.name === name));
  let run = new Run(data, new Stacks(hidesNative), allMetrics);
  const [{ command, path, runtime, arch, pid }] = data.logs;
  const process = data.logs.length > 1 ? [`and ${asMany(data.logs.length - 1, 'more log')}`] : [runtime, arch, `pid ${pid}`];
  const heading = {
    title: shortCommand(command) || path,
    subtitle: [...process, ...labelTexts(data)].filter(Boolean).join(' · '),
    problems: data.problems,
    views: Object.keys(reportViews).filter((view) => (view !== 'Heap' || data.shots.length > 0) && (view !== 'Requests' || data.routes.length > 0)),
  };
  /** @type {ReportState} */
  const state = {
    view: 'Overview', metric: run.metrics.find(({ name }) => name === firstMetric) ?? run.metrics[0] ?? allMetrics[0],
    search: '', inverted: false, zoom: [], classes: false, bySelf: false, sorting: { title: '', reversed: false },
    hidesNative, shot: data.shots.length - 1, heapSorting: { title: '', reversed: false },
    routeSorting: { title: '', reversed: false }, requestSorting: { title: '', reversed: false },
  };
  /** @param {Partial<ReportState>} changes */
  function update(changes) {
    const scrolled = changes.view ? 0 : document.querySelector('.scroller')?.scrollTop;
    Object.assign(state, changes);
    if (run.stacks.hidesNative !== state.hidesNative) run = new Run(data, new Stacks(state.hidesNative), allMetrics);
    run.route = data.routes.find(({ name }) => name === state.route);
    showFrame({ ...heading, view: state.view, open: (view) => update({ view }) }, reportViews[state.view]({ run, state, update }));
    document.querySelector('.scroller')?.scrollTo(0, scrolled ?? 0);
    document.querySelector('.shots [aria-pressed=true]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
  keepInAddress(state, reportFields(run, state, heading.views), () => update({ view: state.view, selected: undefined }));
}
