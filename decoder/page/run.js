// Sums over the rows of one run.
/** @import { Measure, ProfileData, RouteData, Rows } from './data.js' */
/** @import { Metric } from './metrics.js' */
/** @import { Stacks } from './stacks.js' */

/** @typedef {[number, number]} BucketRange the first bucket, and the one after the last */
/** @typedef {{thread?: number, range?: BucketRange}} Scope `thread` is the index of a thread, or of a set of them */
/** @typedef {{self: Float64Array, total: Float64Array}} Weights by stack */

/** @type {Rows} */
const noRows = { bucket: [], thread: [], stack: [], class: [], route: [], count: [], bytes: [], ns: [] };

/** @template {ProfileData} Data */
export class Run {
  /** @type {RouteData | undefined} all sums are of this route alone */
  route;

  /** @param {Data} data @param {Stacks} stacks @param {Metric[]} allMetrics */
  constructor(data, stacks, allMetrics) {
    this.data = data;
    this.stacks = stacks;
    this.stackOfRow = stacks.add(data);
    this.metrics = allMetrics.filter((metric) => this.#recorded(metric));
    const lastBuckets = data.tables.map((rows) => rows.bucket.at(-1) ?? 0);
    this.bucketCount = 1 + Math.max(Math.floor((data.to_ns - data.from_ns) / data.bucket_ns), ...lastBuckets);
  }

  /** @param {Metric} metric */
  #recorded(metric) {
    return this.data.recorded.find(({ name }) => name === metric.name);
  }

  /** How many samples the metric is estimated from; 0 if it is exact. @param {Metric} metric */
  samples(metric) {
    return this.#recorded(metric)?.samples ?? 0;
  }

  /** The indexes of the chosen threads, or nothing if all are wanted. @param {Scope} scope */
  threadsOf({ thread }) {
    return thread === undefined ? undefined : new Set(this.data.thread_sets?.find(({ index }) => index === thread)?.members ?? [thread]);
  }

  /** The thread, pool or process that is chosen, if any. @param {Scope} scope */
  choiceOf({ thread }) {
    const isChosen = (/** @type {{index: number}} */ { index }) => index === thread;
    return this.data.thread_sets?.find(isChosen) ?? this.data.threads?.find(isChosen);
  }

  /** The index of the chosen threads' log, or nothing if all are wanted. @param {Scope} scope */
  logOf(scope) {
    return this.choiceOf(scope)?.log;
  }

  /** @param {Metric} metric @param {Scope} scope @param {(rows: Rows, row: number, stack: number) => void} visit */
  #eachRow(metric, { thread, range: [from, to] = [0, Infinity] }, visit) {
    const table = this.#recorded(metric)?.table ?? -1;
    const rows = this.data.tables[table] ?? noRows;
    const stackOfRow = this.stackOfRow[table];
    const threads = this.threadsOf({ thread });
    for (let row = 0; row < rows.bucket.length; row++) {
      const isWanted = (!threads || threads.has(rows.thread[row])) && this.wantsRoute(rows.route[row]);
      if (isWanted && rows.bucket[row] >= from && rows.bucket[row] < to) visit(rows, row, stackOfRow[row]);
    }
  }

  /** @param {number} symbol a row's route */
  wantsRoute(symbol) {
    return !this.route || (symbol > 0 && symbol === this.route.symbol);
  }

  /** @param {Metric} metric @param {RouteData} route */
  hasDataOfRoute(metric, { symbol }) {
    return symbol > 0 && (this.data.tables[this.#recorded(metric)?.table ?? -1] ?? noRows).route.includes(symbol);
  }

  /** @param {Metric} metric */
  population(metric) {
    return this.#recorded(metric)?.population ?? { is_measured: false, amount: 0, variance: 0, error: 0 };
  }

  /** @param {Metric} metric @param {Scope} scope @param {Measure} measure */
  weigh(metric, scope, measure = metric.measure) {
    return this.#sumByStack(metric, scope, (rows, row) => rows[measure][row]);
  }

  /** Only the runs of a comparison have them. @param {Metric} metric */
  variances(metric) {
    return this.#sumByStack(metric, {}, (rows, row) => rows.variance?.[metric.measure]?.[row] ?? 0);
  }

  /** @param {Metric} metric @param {Scope} scope @param {(rows: Rows, row: number) => number} valueOf @returns {Weights} */
  #sumByStack(metric, scope, valueOf) {
    const { parent } = this.stacks;
    const self = new Float64Array(parent.length);
    this.#eachRow(metric, scope, (rows, row, stack) => (self[stack] += valueOf(rows, row)));
    const total = self.slice();
    for (let stack = parent.length - 1; stack > 0; stack--) total[parent[stack]] += total[stack];
    return { self, total };
  }

  /** @param {Metric} metric @param {Scope} scope @param {Measure} measure */
  sum(metric, scope, measure = metric.measure) {
    let sum = 0;
    this.#eachRow(metric, scope, (rows, row) => (sum += rows[measure][row]));
    return sum;
  }

  /** By bucket. @param {Metric} metric @param {number} [thread] */
  series(metric, thread) {
    const amounts = new Float64Array(this.bucketCount);
    this.#eachRow(metric, { thread }, (rows, row) => (amounts[rows.bucket[row]] += rows[metric.measure][row]));
    return amounts;
  }

  /** By the index of each thread, and of each set of them. @param {Metric} metric @param {Scope} scope */
  sumsByThread(metric, { range }) {
    /** @type {Map<number, number>} */
    const sums = new Map();
    this.#eachRow(metric, { range }, (rows, row) => sums.set(rows.thread[row], (sums.get(rows.thread[row]) ?? 0) + rows[metric.measure][row]));
    for (const { index, members } of this.data.thread_sets ?? []) sums.set(index, members.reduce((sum, member) => sum + (sums.get(member) ?? 0), 0));
    return sums;
  }

  /** @param {number} bucket */
  startOf(bucket) {
    return this.data.from_ns + bucket * this.data.bucket_ns;
  }

  /** @param {number} ns @param {Scope} scope */
  isWithin(ns, { range }) {
    return !range || (ns >= this.startOf(range[0]) && ns < this.startOf(range[1]));
  }

  /** @param {Scope} scope */
  duration({ range: [from, to] = [0, this.bucketCount] }) {
    return Math.max(0, Math.min(this.startOf(to), this.data.to_ns) - this.startOf(from));
  }
}
