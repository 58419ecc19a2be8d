// The timeline's lanes for the runtime's thread pool.
import { span } from './dom.js';
import { asCount, asTime } from './text.js';
/** @import { GaugeData, PoolData } from './data.js' */
/** @import { Report } from './report.js' */
/** @import { Lane } from './timeline.js' */

const POOL_LIMIT = 8;

/** The highest level between two moments. @param {PoolData} pool @param {GaugeData} gauge @param {number[]} moments */
function peakBetween({ from_ns: start, step_ns: step }, { steps }, [from, to]) {
  return Math.max(0, ...steps.slice(Math.max(0, Math.floor((from - start) / step)), Math.max(0, Math.ceil((to - start) / step))));
}

/** @param {Report} report @param {PoolData} pool @returns {Lane[]} */
function lanesOfPool({ run, state }, pool) {
  const { threads, busy, blocked, queued, starvations = [] } = pool;
  const place = (/** @type {number} */ ns) => (ns - run.data.from_ns) / run.data.bucket_ns;
  const titled = (/** @type {string} */ title) => (run.data.logs.length > 1 ? span('two-lines', title, span('doing', `pid ${pool.pid}`)) : title);
  const chosen = (state.range ?? [0, run.bucketCount]).map((bucket) => run.startOf(bucket));
  const around = (/** @type {number} */ bucket) => [run.startOf(bucket), run.startOf(bucket + 1)];

  /** @param {GaugeData | undefined} gauge @param {number} peak */
  function area(gauge, peak) {
    const changes = gauge?.steps.map((level, i, steps) => (level === steps[i - 1] ? '' : `H${place(pool.from_ns + i * pool.step_ns)}V${1 - level / (peak || 1)}`));
    return changes ? `M0 1${changes.join('')}H${place(pool.to_ns)}V1z` : '';
  }
  /** @param {number[]} moments */
  const starvedBetween = ([from, to]) => starvations.reduce((sum, { start_ns: start, duration_ns: ns }) => sum + Math.max(0, Math.min(to, start + ns) - Math.max(from, start)), 0);

  /** @type {[GaugeData | undefined, string][]} */
  const gauges = [[threads, 'in the pool'], [busy, 'with work'], [blocked, 'blocked']];
  const size = Math.max(threads?.most ?? 0, busy.most);
  /** @type {Lane[]} */
  const lanes = [{
    title: titled('Pool threads'), figure: `up to ${asCount(peakBetween(pool, threads ?? busy, chosen))}`, style: 'pool-threads',
    shapes: gauges.map(([gauge]) => area(gauge, size)),
    at: (bucket) => `up to ${gauges.flatMap(([gauge, words]) => (gauge ? `${asCount(peakBetween(pool, gauge, around(bucket)))} ${words}` : [])).join(', ')}`,
  }];
  if (queued) {
    lanes.push({
      title: titled('Pool queue'), figure: `up to ${asCount(peakBetween(pool, queued, chosen))}`, style: 'pool-queue', shapes: [area(queued, queued.most)],
      at: (bucket) => `up to ${asCount(peakBetween(pool, queued, around(bucket)))} queued`,
    });
  }
  if (starvations.length > 0) {
    lanes.push({
      title: 'Pool starved', figure: asTime(state.range ? starvedBetween(chosen) : pool.starved_ns ?? 0), style: 'pauses starved',
      shapes: [starvations.map(({ start_ns: start, duration_ns: ns }) => `M${place(start)} 0H${place(start + ns)}V1H${place(start)}z`).join('')],
      at: (bucket) => (starvedBetween(around(bucket)) > 0 ? 'work was queued while most threads were blocked' : 'not here'),
    });
  }
  return lanes;
}

/** Of several processes, those whose pools starved longest, or else the chosen one. @param {Report} report */
export function workerPoolLanes(report) {
  const { run, state } = report;
  return run.data.pools.filter(({ log }) => log === (run.logOf(state) ?? log))
    .toSorted((a, b) => (b.starved_ns ?? 0) - (a.starved_ns ?? 0)).slice(0, POOL_LIMIT)
    .flatMap((pool) => lanesOfPool(report, pool));
}

/** @param {Report} report */
export function workerPoolRemark({ run: { data: { pools } } }) {
  return pools.length > 0 && 'The thread pool is read ten times a second. Its threads are pale while idle, blue with work, and red while blocked. ' +
    (pools.length > POOL_LIMIT ? `Choose a process to see a pool that is not among these ${POOL_LIMIT}. ` : '');
}
