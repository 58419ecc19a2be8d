// Lanes over time, on which a range is selected by dragging or by keys.
import { box, element, hideTooltip, percent, remark, showTooltip, span } from './dom.js';
import { workerPoolLanes, workerPoolRemark } from './pool_lanes.js';
import { asBytes, asCount, asMany, asTime } from './text.js';
import { busiestFirst, busiestProcesses, memberName, poolsOf, processName, startText, threadButton } from './threads.js';
/** @import { Collection, Pause, ThreadSet } from './data.js' */
/** @import { Child } from './dom.js' */
/** @import { Metric } from './metrics.js' */
/** @import { Report } from './report.js' */
/** @import { BucketRange } from './run.js' */
/** @import { Pool } from './threads.js' */

/**
 * @typedef {object} Lane
 * @property {Child} title
 * @property {string} figure
 * @property {string} style its class
 * @property {string[]} shapes SVG paths, the first behind; x is in buckets, and y from 0 at the top to 1
 * @property {(bucket: number) => string} at
 */

const THREAD_LANE_LIMIT = 40;
const PROCESS_LANE_LIMIT = 40;

/** @param {Float64Array} amounts @param {number} peak */
function barShape(amounts, peak = Math.max(...amounts)) {
  return [...amounts].map((amount, bucket) => (amount > 0 ? `M${bucket + 0.06} 1v${-Math.max(amount / peak, 0.06)}h.88V1z` : '')).join('');
}

/** @param {Report} report @param {number} ns */
const bucketAt = ({ run: { data } }, ns) => (ns - data.from_ns) / data.bucket_ns;

/** @param {Report} report @param {Metric} metric @returns {Lane} */
function metricLane({ run, state }, metric) {
  const amounts = run.series(metric, state.thread);
  return {
    title: metric.label, figure: metric.format(run.sum(metric, state)), style: metric.isAlwaysOnTimeline ? 'background' : 'work',
    shapes: [barShape(amounts)], at: (bucket) => metric.format(amounts[bucket]),
  };
}

/**
 * The pauses that touch the range, cut at its ends.
 * @template {Pause} Kind
 * @param {Report} report @param {Kind[]} pauses @param {BucketRange | undefined} range @returns {Kind[]}
 */
function pausesWithin({ run }, pauses, range) {
  if (!range) return pauses;
  const [from, to] = range.map((bucket) => run.startOf(bucket));
  return pauses.flatMap((pause) => {
    const overlap = Math.min(pause.time_ns, to) - Math.max(pause.start_ns, from);
    if (overlap <= 0) return run.isWithin(pause.start_ns, { range }) ? [pause] : [];
    const part = overlap / (pause.time_ns - pause.start_ns);
    return [{ ...pause, ns: Math.round(pause.ns * part), count: Math.ceil(pause.count * part) }];
  });
}

/**
 * @template {Pause} Kind
 * @param {Kind[]} pauses @param {number | undefined} log nothing for all
 */
const pausesOf = (pauses, log) => (log === undefined ? pauses : pauses.filter((pause) => pause.log === log));

/** A pause stops all threads of its process, and no others. @param {Report} report @param {BucketRange | undefined} range */
export function pauseSummary(report, range = report.state.range, log = report.run.logOf(report.state)) {
  const collections = pausesWithin(report, pausesOf(report.run.data.pauses, log), range);
  const all = [...collections, ...pausesWithin(report, pausesOf(report.run.data.other_pauses, log), range)];
  return {
    ns: all.reduce((sum, { ns }) => sum + ns, 0),
    count: collections.reduce((sum, { count }) => sum + count, 0),
    generation: Math.max(0, ...collections.map(({ generation }) => generation)),
  };
}

/**
 * The sum of the sizes that the living processes last told, after each change.
 * @param {Report} report @param {(pause: Collection) => number | undefined} sizeOf
 */
function sizeSteps({ run, state }, sizeOf) {
  const told = pausesOf(run.data.pauses, run.logOf(state)).filter((pause) => sizeOf(pause) !== undefined)
    .map((pause) => ({ log: pause.log, ns: pause.time_ns, bytes: sizeOf(pause) ?? 0, isEnd: false }));
  const ends = [...new Set(told.map(({ log }) => log))].map((log) => ({ log, ns: run.data.logs[log].to_ns, bytes: 0, isEnd: true }));
  const latest = run.data.logs.map(() => 0);
  let sum = 0;
  return [...told, ...ends.filter(({ ns }) => ns < run.data.to_ns)].sort((a, b) => a.ns - b.ns).map(({ log, ns, bytes, isEnd }) => {
    sum += bytes - latest[log];
    latest[log] = bytes;
    return { ns, bytes: sum, isEnd };
  });
}

/** Returns no lane if no collection tells the size. @param {Report} report @param {string} title @param {(pause: Collection) => number | undefined} sizeOf @returns {Lane[]} */
function sizeLanes(report, title, sizeOf) {
  const { run, state } = report;
  const points = sizeSteps(report, sizeOf).map(({ ns, bytes, isEnd }) => ({ place: bucketAt(report, ns), bytes, isChosen: !isEnd && run.isWithin(ns, state) }));
  if (points.length === 0) return [];
  const peak = Math.max(1, ...points.map(({ bytes }) => bytes));
  const chosen = points.filter(({ isChosen }) => isChosen).map(({ bytes }) => bytes);
  const steps = points.map(({ place, bytes }) => `H${place}V${1 - bytes / peak}`).join('');
  return [{
    title, figure: chosen.length > 0 ? `up to ${asBytes(Math.max(...chosen))}` : '', style: 'heap', shapes: [`M0 1${steps}H${bucketAt(report, run.data.to_ns)}V1z`],
    at(bucket) {
      const latest = points.findLast(({ place }) => place < bucket + 1);
      return latest ? `${asBytes(latest.bytes)} at the latest collection` : 'not known before the first collection';
    },
  }];
}

/** Returns no lane if there are no pauses. @param {Report} report @param {number | undefined} log @param {string} style @returns {Lane[]} */
function pauseLanes(report, log, style) {
  const { bucketCount, data } = report.run;
  const all = [...data.pauses, ...data.other_pauses];
  const pauses = pausesOf(all, log);
  if (pauses.length === 0) return [];
  const longest = Math.max(1, ...all.map((pause) => pause.ns));
  const bars = pauses.map(({ ns, time_ns: end }) => {
    const width = Math.max(ns / data.bucket_ns, bucketCount / 600);
    return `M${bucketAt(report, end)} 1v${-Math.max(ns / longest, 0.06)}h${-width}V1z`;
  });
  return [{
    title: 'GC pauses', figure: asTime(pauseSummary(report, report.state.range, log).ns), style, shapes: [bars.join('')],
    at(bucket) {
      const { ns, count, generation } = pauseSummary(report, [bucket, bucket + 1], log);
      if (count === 0) return ns > 0 ? `${asTime(ns)}, in which no collection ended` : 'none here';
      return `${asTime(ns)} for ${asMany(count, 'collection')}, up to generation ${generation}`;
    },
  }];
}

/** @param {Report} report @returns {Lane[]} */
function collectorLanes(report) {
  return [
    ...sizeLanes(report, 'Heap size', (pause) => pause.heap_bytes),
    ...sizeLanes(report, 'Pinned heap', (pause) => pause.pinned_bytes),
    ...pauseLanes(report, report.run.logOf(report.state), 'pauses'),
  ];
}

/** @param {Report} report @param {number} from @param {number} to */
const lifeShape = (report, from, to) => `M${bucketAt(report, from)} 0H${bucketAt(report, to)}V1H${bucketAt(report, from)}z`;

/**
 * The busiest pools, among which those of a chosen process come first. The chosen pool is followed by its threads.
 * @param {Report} report @param {Pool[]} pools @returns {(Pool & {isMember?: boolean})[]}
 */
function shownPools({ run, state }, pools) {
  const overall = run.sumsByThread(state.metric, {});
  const log = run.logOf(state);
  const isChosen = (/** @type {Pool} */ pool) => [pool, ...pool.threads].some(({ index }) => index === state.thread);
  return busiestFirst(pools, overall).sort((a, b) => Number(b.log === log) - Number(a.log === log))
    .filter((pool, place) => place < THREAD_LANE_LIMIT || isChosen(pool))
    .flatMap((pool) => {
      if (pool.threads.length === 1 || !isChosen(pool)) return [pool];
      const members = busiestFirst(pool.threads, overall).filter(({ index }, place) => place < THREAD_LANE_LIMIT || index === state.thread);
      return [pool, ...members.map((thread) => ({ ...thread, name: memberName(thread), threads: [thread], isMember: true }))];
    });
}

/** @param {Report} report @param {Pool[]} pools @returns {(Lane & {log: number})[]} */
function threadLanes(report, pools) {
  const { run, state } = report;
  const { metric } = state;
  const sums = run.sumsByThread(metric, state);
  const chosen = run.threadsOf(state);
  const shown = shownPools(report, pools);
  const series = shown.map(({ index }) => run.series(metric, index));
  const peak = Math.max(...series.map((amounts) => Math.max(...amounts)));
  return shown.map(({ index, log, name, threads, isMember }, i) => ({
    log,
    title: threadButton(report, name, index),
    figure: metric.format(sums.get(index) ?? 0),
    style: `thread${isMember ? ' member' : ''}${!chosen || threads.some((thread) => chosen.has(thread.index)) ? '' : ' unwanted'}`,
    shapes: [threads.map((thread) => lifeShape(report, thread.start_ns, thread.end_ns)).join(''), barShape(series[i], peak)],
    at: (bucket) => metric.format(series[i][bucket]),
  }));
}

/** Each process is followed by its pauses and its threads. @param {Report} report @param {ThreadSet[]} processes @param {(Lane & {log: number})[]} threads @returns {Lane[]} */
function processLanes(report, processes, threads) {
  const { run, state } = report;
  const { metric } = state;
  const sums = run.sumsByThread(metric, state);
  const series = processes.map(({ index }) => run.series(metric, index));
  const peak = Math.max(...series.map((amounts) => Math.max(...amounts)));
  return processes.flatMap((process, i) => {
    const log = run.data.logs[process.log];
    const dimmed = (run.logOf(state) ?? process.log) === process.log ? '' : ' unwanted';
    return [{
      title: threadButton(report, processName(report, process), process.index),
      figure: metric.format(sums.get(process.index) ?? 0),
      style: `thread whole${dimmed}`,
      shapes: [lifeShape(report, log.from_ns, log.to_ns), barShape(series[i], peak)],
      at: (/** @type {number} */ bucket) => `${metric.format(series[i][bucket])} · the process started at ${startText(log)} and ran for ${asTime(log.duration_ns)}`,
    }, ...pauseLanes(report, process.log, `pauses part${dimmed}`),
    ...threads.filter((lane) => lane.log === process.log).map((lane) => ({ ...lane, style: `${lane.style} part` }))];
  });
}

/** A line for each place at which the axis leaves out a gap. @param {Report} report */
function gapMarks(report) {
  const { data, bucketCount } = report.run;
  return data.logs.filter((log) => log.follows_gap)
    .map((log) => element('div', { class: 'left-out', style: `left:${percent(bucketAt(report, log.from_ns) / bucketCount)}` }));
}

/** @param {Lane} lane @param {number} bucketCount */
function plot({ shapes, style }, bucketCount) {
  const namespace = 'http://www.w3.org/2000/svg';
  const picture = document.createElementNS(namespace, 'svg');
  picture.setAttribute('viewBox', `0 0 ${bucketCount} 1`);
  picture.setAttribute('preserveAspectRatio', 'none');
  for (const shape of shapes) picture.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', shape);
  return box(`lane ${style}`, picture);
}

/** Ticks at round times, and at most LIMIT of them. @param {number} from @param {number} length @param {number} limit up to 12 */
export function timeAxis(from, length, limit) {
  const decade = 10 ** Math.floor(Math.log10(length / 10));
  const step = decade * ([1, 2, 5, 10].find((factor) => length / (decade * factor) <= limit) ?? 20);
  const ticks = [];
  for (let i = 0; i < 13; i++) {
    const ns = (Math.ceil(from / step) + i) * step;
    const place = (ns - from) / length;
    if (place < 1 - 0.48 / limit) ticks.push(element('span', { style: `left:${percent(place)}` }, ns ? asTime(ns).replace(/\.0+ |(\.\d)0 /, '$1 ') : '0'));
  }
  return box('axis', ...ticks);
}

/** @param {Report} report @param {BucketRange} range */
export function rangeText({ run }, range) {
  const asMoment = (/** @type {number} */ ns) => `${(ns / 1e6).toLocaleString('en-US')} ms`;
  return `${asMoment(run.startOf(range[0]))} – ${asMoment(run.startOf(range[1]))}`;
}

/** Arrows move the range, and with Shift its end. @param {KeyboardEvent} event @param {BucketRange | undefined} range @param {number} count @returns {BucketRange | undefined} */
function rangeAfterKey({ key, shiftKey }, range, count) {
  const step = key === 'ArrowLeft' ? -1 : 1;
  if (key === 'Escape') return undefined;
  if (!range) return [0, Math.ceil(count / 10)];
  const [from, to] = [range[0] + (shiftKey ? 0 : step), range[1] + step];
  return from >= 0 && from < to && to <= count ? [from, to] : range;
}

/** @param {Report} report @param {Lane[]} lanes */
function chart(report, lanes) {
  const { run: { bucketCount }, state, update } = report;
  const marker = box('range');
  const plots = lanes.map((lane) => plot(lane, bucketCount));
  const area = element('div', {
    class: 'plots', tabindex: 0, role: 'application', 'data-key': 'plots', mouseleave: hideTooltip,
    'aria-label': 'Time range. Arrows move it, Shift and arrows resize it, Escape clears it.',
  }, timeAxis(report.run.data.from_ns, bucketCount * report.run.data.bucket_ns, 12), ...plots, ...gapMarks(report), marker);
  /** @type {number | undefined} */
  let anchor;

  /** @param {BucketRange | undefined} range */
  function mark(range) {
    marker.hidden = !range;
    if (range) marker.style.cssText = `left:${percent(range[0] / bucketCount)};width:${percent((range[1] - range[0]) / bucketCount)}`;
  }
  /** @param {MouseEvent} event @returns {BucketRange} */
  function dragged({ clientX }) {
    const { left, width } = area.getBoundingClientRect();
    const [a, b] = [anchor ?? clientX, clientX].map((x) => Math.max(0, Math.min(bucketCount - 1, Math.floor(((x - left) / width) * bucketCount))));
    return [Math.min(a, b), Math.max(a, b) + 1];
  }

  area.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    anchor = event.clientX;
    area.setPointerCapture(event.pointerId);
  });
  area.addEventListener('pointermove', (event) => {
    const range = dragged(event);
    const lane = lanes[plots.findIndex((candidate) => candidate.contains(/** @type {Node} */ (event.target)))];
    if (anchor !== undefined) mark(range);
    showTooltip(event, [box('faint', rangeText(report, range)), lane && box('figures', lane.at(range[0]))]);
  });
  area.addEventListener('pointerup', (event) => {
    if (anchor !== undefined) update({ range: Math.abs(event.clientX - anchor) > 3 ? dragged(event) : undefined });
  });
  area.addEventListener('pointercancel', () => update({}));
  area.addEventListener('keydown', (event) => {
    if (!['ArrowLeft', 'ArrowRight', 'Escape'].includes(event.key) || event.altKey) return;
    event.preventDefault();
    update({ range: rangeAfterKey(event, state.range, bucketCount) });
  });
  mark(state.range);
  const titles = lanes.map(({ title, figure, style }) => box(`lane ${style}`, span('label', title), span('figure', figure)));
  return box('chart', box('titles', box('axis faint', 'Drag to select a range'), ...titles), area);
}

/** One lane, to select a range without leaving another view. @param {Report} report */
export function timeStrip(report) {
  return box('strip', chart(report, [metricLane(report, report.state.metric)]));
}

/** @param {Report} report */
export function timelineView(report) {
  const { run, state } = report;
  const { logs, pauses, bucket_ns: bucketNs } = run.data;
  const metrics = run.metrics.filter((metric) => metric === state.metric || metric.isAlwaysOnTimeline);
  const processes = busiestProcesses(report, PROCESS_LANE_LIMIT);
  const pools = poolsOf(report).filter(({ log }) => logs.length === 1 || processes.some((process) => process.log === log));
  const threads = threadLanes(report, pools);
  const summed = Math.max(0, ...pauses.map(({ count }) => count));
  return box('card timeline',
    chart(report, [...collectorLanes(report), ...workerPoolLanes(report), ...metrics.toReversed().map((metric) => metricLane(report, metric)),
      ...(logs.length > 1 ? processLanes(report, processes, threads) : threads)]),
    remark(`Bars and ranges go in steps of ${asTime(bucketNs)}. A thread's lane is shaded while it lives, and all are on one scale. `,
      pools.some((pool) => pool.threads.length > 1) && 'Threads of one name share a lane; choose it to see each. ',
      workerPoolRemark(report),
      logs.length > 1 && 'Times count from the start of the first process. ',
      logs.some((log) => log.follows_gap) && 'At a dashed line, the axis leaves out a long gap in which no process ran. ',
      logs.length > PROCESS_LANE_LIMIT && `These are the ${PROCESS_LANE_LIMIT} busiest of ${asCount(logs.length)} processes. `,
      pools.length > THREAD_LANE_LIMIT && `These are the ${THREAD_LANE_LIMIT} busiest of ${asCount(pools.length)} threads and pools. `,
      summed > 1 && `Each pause that is drawn is the sum of up to ${summed}.`));
}
