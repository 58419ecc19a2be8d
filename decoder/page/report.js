// The page for one profile: its state, its filters, and which view is shown.
import { box, button, choice, element, span } from './dom.js';
import { flameGraph } from './flame.js';
import { showFrame } from './frame.js';
import { heapView } from './heap.js';
import { allKinds } from './kinds.js';
import { methodsView } from './methods.js';
import { leaderCard, leadersOf, overviewView } from './overview.js';
import { Run } from './run.js';
import { Stacks } from './stacks.js';
import { asMany, asShare, shortCommand } from './text.js';
import { rangeText, timelineView, timeStrip } from './timeline.js';
/** @import { ReportData, RunData } from './data.js' */
/** @import { Child } from './dom.js' */
/** @import { FlameState } from './flame.js' */
/** @import { Kind } from './kinds.js' */
/** @import { Scope } from './run.js' */
/** @import { Name } from './stacks.js' */
/** @import { Sorting } from './table.js' */

/**
 * @typedef {Scope & FlameState & {view: string, kind: Kind, classes: boolean, chosen?: Name, sorting: Sorting,
 *   hidesNative: boolean, shot: number, heapSorting: Sorting}} ReportState
 */
/** @typedef {{run: Run<RunData>, state: ReportState, update: (changes: Partial<ReportState>) => void}} Report */

/** Neighbours of one family differ a little. @param {Name} name */
function colourOf({ isClass, native, framework, number }) {
  const family = isClass ? 'class' : native ? 'native' : framework ? 'library' : 'program';
  return `color-mix(in oklab,var(--${family}),var(--${family}-other) ${(number * 37) % 100}%)`;
}

/** @param {Report} report */
function flameView({ run, state, update }) {
  const { kind } = state;
  const weights = run.weigh(kind, state);
  /** @type {[string, string][]} */
  const legend = [['var(--program)', 'Program'], ['var(--library)', 'Framework'], kind.hasClasses ? ['var(--class)', 'Class'] : ['var(--native)', 'Native']];
  return flameGraph({
    stacks: run.stacks,
    weights: [weights],
    format: kind.format,
    legend,
    brief: ({ totals: [total] }) => kind.format(total),
    colour: ({ name }) => colourOf(name),
    figures: ({ totals: [total], self }) => `${kind.format(total)} (${asShare(total, weights.total[0])})${self ? ` · self ${kind.format(self)}` : ''}`,
    open: (chosen) => update({ view: 'Methods', chosen, classes: chosen.isClass, search: '' }),
  }, state);
}

/** @param {Report} report */
function threadMenu({ run, state, update }) {
  const { threads, logs } = run.data;
  const sums = run.sumsByThread(state.kind, state);
  const options = threads.toSorted((a, b) => (sums.get(b.index) ?? 0) - (sums.get(a.index) ?? 0)).map(({ index, name, pid }) => {
    const amount = state.view === 'Overview' ? '' : ` (${state.kind.format(sums.get(index) ?? 0)})`;
    return element('option', { value: index }, name, logs.length > 1 && `, pid ${pid}`, amount);
  });
  const menu = element('select', { 'aria-label': 'Thread', 'data-key': 'thread' }, element('option', { value: '' }, 'All threads'), ...options);
  menu.value = String(state.thread ?? '');
  menu.classList.toggle('narrowing', state.thread !== undefined);
  menu.addEventListener('change', () => update({ thread: menu.value ? Number(menu.value) : undefined }));
  return menu;
}

/** @param {Kind[]} kinds @param {Kind} chosen @param {(kind: Kind) => void} choose */
export function kindChoice(kinds, chosen, choose) {
  return choice('Kind', kinds.map((kind) => /** @type {[Kind, string]} */ ([kind, kind.label])), chosen, choose);
}

/** @param {Report} report */
function filterBar(report) {
  const { run, state, update } = report;
  const hasKind = state.view !== 'Overview';
  return box('filters',
    hasKind && run.kinds.length > 0 && kindChoice(run.kinds, state.kind, (kind) => update({ kind })),
    threadMenu(report),
    (hasKind ? [state.kind] : run.kinds).some(({ counts }) => counts === 'sample') &&
      button('Hide native frames', () => update({ hidesNative: !state.hidesNative, zoom: [] }),
        { 'aria-pressed': state.hidesNative, title: 'Their time goes to the method that called them' }),
    state.range && button(`${rangeText(report, state.range)}  ✕`, () => update({ range: undefined }), { class: 'narrowing', title: 'Clear the range' }),
    span('gap'),
    hasKind && run.data.merged_share > 0 && button('Small stacks are merged', () => update({ view: 'Overview' }), { class: 'link' }));
}

/** @type {Record<string, (report: Report) => Child[]>} */
const reportViews = {
  Overview: (report) => [filterBar(report), overviewView(report)],
  'Flame graph': (report) => [filterBar(report), timeStrip(report), flameView(report)],
  Methods: (report) => [filterBar(report), timeStrip(report), methodsView(report)],
  Timeline: (report) => [filterBar(report), box('scroller', timelineView(report), box('cards',
    ...(report.state.kind.hasClasses ? [true, false] : [false]).map((classes) => leaderCard(report, leadersOf(report, report.state.kind, classes)))))],
  Heap: heapView,
};

/** @param {ReportData} data */
export function showReport({ kind: firstKind, run: data }) {
  // Waiting threads all end in the same few native functions, which say nothing.
  const hidesNative = data.kinds.some(({ name }) => name === 'wall');
  let run = new Run(data, new Stacks(hidesNative));
  const [{ command, path, runtime, arch, pid }] = data.logs;
  const heading = {
    title: shortCommand(command) || path,
    subtitle: data.logs.length > 1 ? `and ${asMany(data.logs.length - 1, 'more log')}` : [runtime, arch, `pid ${pid}`].filter(Boolean).join(' · '),
    problems: data.problems,
    views: Object.keys(reportViews).filter((view) => view !== 'Heap' || data.shots.length > 0),
  };
  /** @type {ReportState} */
  const state = {
    view: 'Overview', kind: run.kinds.find(({ name }) => name === firstKind) ?? run.kinds[0] ?? allKinds[0],
    search: '', inverted: false, zoom: [], classes: false, sorting: { title: '', reversed: false },
    hidesNative, shot: data.shots.length - 1, heapSorting: { title: '', reversed: false },
  };
  /** @param {Partial<ReportState>} changes */
  function update(changes) {
    const scrolled = changes.view ? 0 : document.querySelector('.scroller')?.scrollTop;
    Object.assign(state, changes);
    if (run.stacks.hidesNative !== state.hidesNative) run = new Run(data, new Stacks(state.hidesNative));
    showFrame({ ...heading, view: state.view, open: (view) => update({ view }) }, reportViews[state.view]({ run, state, update }));
    document.querySelector('.scroller')?.scrollTo(0, scrolled ?? 0);
    document.querySelector('.shots [aria-pressed=true], .frame.current')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }
  update({});
}
