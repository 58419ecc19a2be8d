// The choice of threads. A pool or a process is chosen like one thread, by its index.
import { box, button, card, element, remark } from './dom.js';
import { asCount, asMany, asTime } from './text.js';
/** @import { Log, Thread, ThreadSet } from './data.js' */
/** @import { Report } from './report.js' */

/** @typedef {{index: number, log: number, name: string, threads: Thread[]}} Pool it may have just one thread */

const PROCESS_ROW_LIMIT = 12;

/** Each thread is in one of these. @param {Report} report @returns {Pool[]} */
export function poolsOf({ run: { data } }) {
  const single = new Map(data.threads.map((thread) => [thread.index, thread]));
  const pools = data.thread_sets.filter((set) => !set.is_process).map(({ index, log, name, members, size = 1 }) => {
    const threads = members.flatMap((member) => single.get(member) ?? []);
    for (const member of members) single.delete(member);
    return { index, log, name: size > 1 ? `${name} (${asMany(size, 'thread')})` : name, threads };
  });
  return [...pools, ...[...single.values()].map((thread) => ({ ...thread, threads: [thread] }))];
}

/** In the order of their starts. A profile of one process has none. @param {Report} report */
export const processesOf = ({ run }) => run.data.thread_sets.filter((set) => set.is_process);

/** The id, as --thread takes it, tells a thread from others of its name. @param {Thread} thread */
export const memberName = ({ name, id }) => `${name}, id ${id}`;

/** @param {Report} report @param {ThreadSet} process */
export const processName = ({ run }, { name, log }) => `${name}, pid ${run.data.logs[log].pid}`;

/** @template {{index: number}} Choice @param {Choice[]} choices @param {Map<number, number>} sums */
export function busiestFirst(choices, sums) {
  return choices.toSorted((a, b) => (sums.get(b.index) ?? 0) - (sums.get(a.index) ?? 0));
}

/** How many of the chosen threads lived within the range. @param {Report} report */
export function chosenThreadCount({ run, state }) {
  const chosen = run.threadsOf(state);
  const [from, to] = state.range?.map((bucket) => run.startOf(bucket)) ?? [-Infinity, Infinity];
  return run.data.threads.filter(({ index, start_ns: start, end_ns: end }) => (chosen?.has(index) ?? true) && start < to && end >= from).length;
}

/** A button that chooses INDEX, or lets it go again. @param {Report} report @param {string} name @param {number} index */
export function threadButton({ state, update }, name, index, key = 'thread') {
  return button(name, () => update({ thread: state.thread === index ? undefined : index }),
    { 'aria-pressed': state.thread === index, 'data-key': `${key} ${index}`, title: name });
}

/** The single threads of the pools come last. @param {Report} report */
export function threadMenu(report) {
  const { run, state, update } = report;
  const sums = run.sumsByThread(state.metric, state);
  const option = (/** @type {number} */ index, /** @type {string} */ name) =>
    element('option', { value: index }, name, state.view !== 'Overview' && ` (${state.metric.format(sums.get(index) ?? 0)})`);
  const withPid = (/** @type {string} */ name, /** @type {number} */ log) => (run.data.logs.length > 1 ? `${name}, pid ${run.data.logs[log].pid}` : name);
  const processes = busiestFirst(processesOf(report), sums);
  const pools = busiestFirst(poolsOf(report), sums);
  const choices = pools.map(({ index, name, log }) => option(index, withPid(name, log)));
  const menu = element('select', { 'aria-label': 'Thread', 'data-key': 'thread' }, element('option', { value: '' }, 'All threads'),
    ...(processes.length > 0 ? [
      element('optgroup', { label: 'Processes' }, ...processes.map((process) => option(process.index, processName(report, process)))),
      element('optgroup', { label: 'Threads' }, ...choices),
    ] : choices),
    ...pools.filter(({ threads }) => threads.length > 1).map(({ name, log, threads }) => element('optgroup', { label: withPid(name, log) },
      ...busiestFirst(threads, sums).map((thread) => option(thread.index, withPid(memberName(thread), log))))));
  menu.value = String(state.thread ?? '');
  menu.classList.toggle('narrowing', state.thread !== undefined);
  menu.addEventListener('change', () => update({ thread: menu.value ? Number(menu.value) : undefined }));
  return menu;
}

/** Logs of unrelated runs start hours or days apart, which seconds would not show. @param {Log} log */
export function startText({ start_offset_ns: ns }) {
  if (!ns) return ns === 0 ? '0' : 'not known';
  const hours = ns / 3600e9;
  return `+${hours < 1 ? asTime(ns) : hours < 48 ? `${hours.toFixed(1)} h` : `${(hours / 24).toFixed(1)} days`}`;
}

/** The LIMIT processes with the most CPU time, and the chosen one, in the order of their starts. @param {Report} report @param {number} limit */
export function busiestProcesses(report, limit) {
  const { run, state } = report;
  const processes = processesOf(report);
  const cpuTimes = new Map(processes.map(({ index, log }) => [index, run.data.logs[log].cpu_ns + run.data.logs[log].unsampled_ns]));
  const kept = new Set(busiestFirst(processes, cpuTimes).slice(0, limit));
  return processes.filter((process) => kept.has(process) || process.log === run.logOf(state));
}

/** Returns nothing for a profile of one process. @param {Report} report */
export function processCard(report) {
  const { logs } = report.run.data;
  const shown = busiestProcesses(report, PROCESS_ROW_LIMIT);
  if (shown.length === 0) return undefined;
  const rows = shown.map(({ name, index, log: logIndex }) => {
    const log = logs[logIndex];
    const cpu = log.cpu_ns + log.unsampled_ns;
    const figures = [String(log.pid), startText(log), asTime(log.duration_ns), cpu ? asTime(cpu) : '–'];
    return box('process', threadButton(report, name, index, 'process'), ...figures.map((figure) => box('figure', figure)));
  });
  return card('Processes, over the whole run',
    box('process faint', box('', 'Program'), ...['Pid', 'Start', 'Duration', 'CPU time'].map((title) => box('figure', title))), ...rows,
    logs.length > shown.length && remark(`And ${asCount(logs.length - shown.length)} more with less CPU time, which the menu of threads lists.`));
}
