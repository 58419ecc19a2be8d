// The data as page.c and the files named *_data.c write it.

/** @typedef {'count' | 'bytes' | 'ns'} Measure */
/**
 * One value of --kind. analyses/topics.h explains the flags.
 * @typedef {object} MetricData
 * @property {string} name
 * @property {string} label
 * @property {Measure} measure
 * @property {string} heading of its column in the text report
 * @property {string} noun what a row's count is of
 * @property {string} frameNoun what the frames of its stacks are
 * @property {boolean} isSecondary it weighs the same stacks as the metric before it
 * @property {boolean} hasClasses
 * @property {boolean} hasCulprits its stacks can be given to the program's methods
 * @property {boolean} samplesTime
 * @property {boolean} includesWaiting
 * @property {boolean} isAlwaysOnTimeline
 * @property {boolean} leadsByMethodToo
 */
/** @typedef {'library' | 'program' | 'plumbing' | 'resumer' | 'activity' | 'glue' | 'recorder'} Role as in model/catalog.h */
/** @typedef {{name: string, id: string, assembly: string, native: boolean, role: Role, group?: boolean, file?: string, line?: number}} SymbolData */
/**
 * A table, column by column. Stacks and symbols are numbered from 1, as 0 stands for the empty stack or for no class or route.
 * @typedef {Record<'bucket' | 'thread' | 'stack' | 'class' | 'route' | Measure, number[]> & {variance?: Partial<Record<Measure, number[]>>}} Rows
 */
/** @typedef {{is_measured: boolean, amount: number, variance: number, error: number}} Population as in analyses/noise.h */
/**
 * All moments are on the page's one axis of time, on which a log covers from_ns to to_ns; see analyses/processes.h.
 * @typedef {{path: string, command: string, program: string, runtime: string, arch: string, pid: number, labels: Record<string, string>,
 *   duration_ns: number, start_offset_ns: number | null, from_ns: number, to_ns: number, follows_gap: boolean,
 *   cpu_ns: number, unsampled_ns: number}} Log
 */
/**
 * @typedef {object} ProfileData
 * @property {string[]} problems
 * @property {string[]} notes
 * @property {Log[]} logs
 * @property {Thread[]} [threads] a comparison has none
 * @property {ThreadSet[]} [thread_sets]
 * @property {number} from_ns
 * @property {number} to_ns
 * @property {number} bucket_ns
 * @property {boolean} filtered
 * @property {number} merged_share of the heaviest stack that has "[merged frames]"
 * @property {SymbolData[]} symbols
 * @property {{back_to_parent: number[], symbol: number[]}} stacks
 * @property {Rows[]} tables
 * @property {{name: string, table: number, samples: number, population: Population}[]} recorded the metrics with data; an exact one has 0 samples
 */
/** @typedef {{name: string, index: number, id: number, log: number, start_ns: number, end_ns: number}} Thread */
/** @typedef {{name: string, index: number, log: number, members: number[], size?: number, is_process?: boolean}} ThreadSet a pool or a process */
/** @typedef {{log: number, start_ns: number, time_ns: number, ns: number, count: number}} Pause it may be the sum of several, and ends at time_ns */
/** @typedef {Pause & {heap_bytes: number, pinned_bytes?: number, generation: number}} Collection */
/** @typedef {{words: string[], count: number, bytes: number, bytes_change: number}} Path */
/** @typedef {{count: number, first: Path[]}} Paths */
/**
 * @typedef {{name: string, assembly: string, count: number, bytes: number, count_change: number,
 *   bytes_change: number, retained?: number, paths?: Paths}} HeapClass
 */
/**
 * The methods that allocated a class. Each has its heaviest line, and what it called to do so.
 * @typedef {{name: string, assembly: string, count: number, bytes: number, method_count: number, first: {name: string, id: string,
 *   assembly: string, count: number, bytes: number, file?: string, line?: number, beneath?: string}[]}} Allocators
 */
/**
 * Weights by line, column by column. Places are numbered from 1. `beneath` is 0 if the place was the innermost frame, 1 if only native
 * frames were beneath it, and else 2. `is_blamed` is 1 if the place was the program frame. `amounts` has a column for each metric.
 * @typedef {Record<'bucket' | 'thread' | 'route' | 'place' | 'beneath' | 'is_blamed', number[]> & {by_time: boolean, by_thread: boolean, amounts: Record<string, number[]>}} LineTable
 */
/**
 * A method's part of one file. Only one that matches has text, by line number.
 * @typedef {{symbol: number, file: string, text?: Record<string, string>,
 *   state: 'matches' | 'missing' | 'differs' | 'unreadable' | 'not source' | 'no checksum' | 'several builds'}} Excerpt
 */
/**
 * Only the last shot has retained sizes, paths and the allocators of its live objects.
 * @typedef {{time_ns: number, count: number, bytes: number, pinned_bytes: number, class_count: number, has_previous: boolean,
 *   classes: HeapClass[], holders?: Paths, grown?: Paths, allocators?: Allocators[]}} Shot
 */
/** @typedef {{kind: 'span' | 'await' | 'wait' | 'cpu', name: string, place?: string}} Activity `place` is the program's method and line */
/** @typedef {Activity & {offset_ns: number, duration_ns: number, depth: number, status?: number, is_unfinished?: boolean}} StepData */
/**
 * The slowest 1% of a route's requests against its middle half. The times are for one request.
 * @typedef {{count: number, slow_ns: number, typical_ns: number, lacks_awaits: boolean, more: (Activity & {more_ns: number})[]}} SlowRequests
 */
/**
 * `parts_ns` is in the order of timeParts in time_split.js.
 * @typedef {{trace_id: string, start_ns: number, duration_ns: number, parts_ns: number[], status?: number, allocated?: number,
 *   has_failed: boolean, has_awaits: boolean, steps: StepData[], omitted_steps: number}} RequestData
 */
/**
 * `symbol` is what the rows have as their `route`, or 0 if none has this one.
 * @typedef {{name: string, symbol: number, count: number, errors: number, p50_ns: number, p99_ns: number, longest_ns: number,
 *   total_ns: number, parts_ns: number[], allocated?: number, bins: {from_ns: number, to_ns: number, count: number}[],
 *   slowest: RequestData[], typical: RequestData[], slow?: SlowRequests}} RouteData
 */
/** @typedef {{class: string, ns: number, waiter?: string, waiter_count: number, holders: {text: string, ns: number}[]}} LockData */
/** @typedef {{mean: number, most: number, steps: number[]}} GaugeData */
/**
 * The runtime's thread pool in one process; see analyses/pool_load.h.
 * @typedef {{log: number, pid: number, from_ns: number, to_ns: number, step_ns: number, threads?: GaugeData, busy: GaugeData,
 *   blocked?: GaugeData, queued?: GaugeData, starved_ns?: number, starvations?: {start_ns: number, duration_ns: number}[]}} PoolData
 */
/**
 * `method` is the id of a name, and `name_in_text` is how the sentence spells it.
 * @typedef {{problem: string, text: string, cure: string, section: string, remark: boolean, metric?: string,
 *   method: string | null, route?: string | null, assembly?: string, name_in_text?: string}} FindingData
 */
/**
 * @typedef {ProfileData & {threads: Thread[], thread_sets: ThreadSet[], pauses: Collection[], other_pauses: Pause[], unsampled_ns: number,
 *   places: {symbol: number, file?: string, line?: number}[], line_tables: LineTable[], excerpts?: Excerpt[],
 *   allocators: Allocators[], origins_advice?: string, routes: RouteData[], route_count: number, request_count: number, pools: PoolData[],
 *   locks: LockData[], lock_count: number,
 *   shots: Shot[], findings: FindingData[]}} RunData
 */
/** @typedef {{metrics: MetricData[], first_metric: string, run: RunData}} ReportData */
/** @typedef {{before: number, after: number, change: number, noise: number, within_noise: boolean}} ChangeData */
/**
 * @typedef {{route: string, count: {before: number, after: number},
 *   per_request: Partial<Record<'p50_ns' | 'p99_ns' | 'cpu_ns' | 'wait_ns' | 'await_ns' | 'gc_ns' | 'allocated_bytes', ChangeData>>}} RouteChange
 */
/**
 * With `request_counts`, which are those before and after, the kinds are compared per request.
 * @typedef {{metrics: MetricData[], compared: string[], before: ProfileData, after: ProfileData, requests: RouteChange[], request_counts?: number[]}} DiffData
 */

/** @param {string} base64 @returns {Promise<ReportData | DiffData>} */
export function unpack(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).json();
}
