// Lanes over time, on which a range is selected by dragging or by keys.
import { box, button, element, hideTooltip, percent, remark, showTooltip, span } from './dom.js';
import { asBytes, asCount, asMany, asTime } from './text.js';
/** @import { Collection, Pause } from './data.js' */
/** @import { Child } from './dom.js' */
/** @import { Metric } from './metrics.js' */
/** @import { Report } from './report.js' */
/** @import { BucketRange } from './run.js' */

/**
 * @typedef {object} Lane
 * @property {Child} title
 * @property {string} figure
 * @property {string} style its class
 * @property {string[]} shapes SVG paths, the first behind; x is in buckets, and y from 0 at the top to 1
 * @property {(bucket: number) => string} at
 */

const THREAD_LANE_LIMIT = 40;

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

/** @param {Report} report @param {BucketRange | undefined} range */
export function pauseSummary(report, range = report.state.range) {
  const collections = pausesWithin(report, report.run.data.pauses, range);
  const all = [...collections, ...pausesWithin(report, report.run.data.other_pauses, range)];
  return {
    ns: all.reduce((sum, { ns }) => sum + ns, 0),
    count: collections.reduce((sum, { count }) => sum + count, 0),
    longest: Math.max(0, ...all.map(({ ns, count }) => ns / count)),
    generation: Math.max(0, ...collections.map(({ generation }) => generation)),
  };
}

/** Returns no lane if no collection tells the size. @param {Report} report @param {string} title @param {Collection[]} all @param {(pause: Collection) => number | undefined} sizeOf @returns {Lane[]} */
function sizeLanes(report, title, all, sizeOf) {
  const { run, state } = report;
  const points = all.filter((pause) => sizeOf(pause) !== undefined)
    .map((pause) => ({ place: bucketAt(report, pause.time_ns), bytes: sizeOf(pause) ?? 0, isChosen: run.isWithin(pause.time_ns, state) }));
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

/** @param {Report} report @returns {Lane[]} */
function collectorLanes(report) {
  const { bucketCount, data } = report.run;
  const collections = data.pauses.toSorted((a, b) => a.time_ns - b.time_ns);
  const pauses = [...collections, ...data.other_pauses];
  if (pauses.length === 0) return [];
  const places = pauses.map((pause) => bucketAt(report, pause.time_ns));
  const longest = Math.max(1, ...pauses.map((pause) => pause.ns));
  const summary = pauseSummary(report);
  const bars = pauses.map(({ ns }, i) => {
    const width = Math.max(ns / data.bucket_ns, bucketCount / 600);
    return `M${places[i]} 1v${-Math.max(ns / longest, 0.06)}h${-width}V1z`;
  });
  const sizes = [
    ...sizeLanes(report, 'Heap size', collections, (pause) => pause.heap_bytes),
    ...sizeLanes(report, 'Pinned heap', collections, (pause) => pause.pinned_bytes),
  ];
  return [...sizes, {
    title: 'GC pauses', figure: asTime(summary.ns), style: 'pauses', shapes: [bars.join('')],
    at(bucket) {
      const { ns, count, generation } = pauseSummary(report, [bucket, bucket + 1]);
      if (count === 0) return ns > 0 ? `${asTime(ns)}, in which no collection ended` : 'none here';
      return `${asTime(ns)} for ${asMany(count, 'collection')}, up to generation ${generation}`;
    },
  }];
}

/** @param {Report} report @returns {Lane[]} */
function threadLanes(report) {
  const { run, state, update } = report;
  const { metric } = state;
  const overall = run.sumsByThread(metric, {});
  const sums = run.sumsByThread(metric, state);
  const threads = run.data.threads.toSorted((a, b) => (overall.get(b.index) ?? 0) - (overall.get(a.index) ?? 0)).slice(0, THREAD_LANE_LIMIT);
  const series = threads.map(({ index }) => run.series(metric, index));
  const peak = Math.max(...series.map((amounts) => Math.max(...amounts)));
  return threads.map(({ index, name, start_ns: start, end_ns: end }, i) => ({
    title: button(name, () => update({ thread: state.thread === index ? undefined : index }),
      { 'aria-pressed': state.thread === index, 'data-key': `thread ${index}`, title: name }),
    figure: metric.format(sums.get(index) ?? 0),
    style: (state.thread ?? index) === index ? 'thread' : 'thread unwanted',
    shapes: [`M${bucketAt(report, start)} 0H${bucketAt(report, end)}V1H${bucketAt(report, start)}z`, barShape(series[i], peak)],
    at: (bucket) => metric.format(series[i][bucket]),
  }));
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

/** @param {Report} report */
function axis(report) {
  const { run } = report;
  const length = run.bucketCount * run.data.bucket_ns;
  const decade = 10 ** Math.floor(Math.log10(length / 10));
  const step = decade * ([1, 2, 5].find((factor) => length / (decade * factor) <= 12) ?? 10);
  const ticks = [];
  for (let i = 0; i < 13; i++) {
    const ns = (Math.ceil(run.data.from_ns / step) + i) * step;
    const place = bucketAt(report, ns) / run.bucketCount;
    if (place < 0.96) ticks.push(element('span', { style: `left:${percent(place)}` }, ns ? asTime(ns).replace(/\.0+ |(\.\d)0 /, '$1 ') : '0'));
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
  }, axis(report), ...plots, marker);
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
  const { threads, pauses, bucket_ns: bucketNs } = run.data;
  const metrics = run.metrics.filter((metric) => metric === state.metric || metric.isAlwaysOnTimeline);
  return box('card timeline',
    chart(report, [...collectorLanes(report), ...metrics.toReversed().map((metric) => metricLane(report, metric)), ...threadLanes(report)]),
    remark(`Bars and ranges go in steps of ${asTime(bucketNs)}. A thread's lane is shaded while it lives, and all are on one scale. `,
      threads.length > THREAD_LANE_LIMIT && `These are the ${THREAD_LANE_LIMIT} busiest of ${asCount(threads.length)} threads. `,
      pauses[0]?.count > 1 && `Each pause that is drawn is the sum of ${pauses[0].count}.`));
}
