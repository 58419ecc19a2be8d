// The Requests view: the routes, one route's latencies and examples, and one example's waterfall.
import { box, button, card, element, fill, remark, searchBox, span } from './dom.js';
import { latencyHistogram } from './histogram.js';
import { nameMatcher } from './search.js';
import { meter, sortableTable } from './table.js';
import { asBytes, asCount, asMany, asTime } from './text.js';
import { splitBar, splitLegend } from './time_split.js';
import { waterfallCard } from './waterfall.js';
/** @import { RequestData, RouteData } from './data.js' */
/** @import { Report } from './report.js' */
/** @import { Column } from './table.js' */

/** @typedef {{request: RequestData, key: string, label: string}} Example `key` is what the address calls it */

const ROUTE_LEADER_LIMIT = 6;

/** @param {RouteData[]} routes @param {(route: RouteData) => number} valueOf */
const sumOfRoutes = (routes, valueOf) => routes.reduce((sum, route) => sum + valueOf(route), 0);

/** @param {string} name */
export const routeLabel = (name) => element('span', { class: 'label', title: name }, name);

/** @param {RouteData[]} routes @returns {Column<RouteData>[]} */
function routeColumns(routes) {
  const whole = sumOfRoutes(routes, (route) => route.total_ns);
  /** @param {string} title @param {(route: RouteData) => number} value @param {(amount: number) => string} format @param {string} [hint] @returns {Column<RouteData>} */
  const figure = (title, value, format, hint) => ({ title, hint, value, cell: (route) => format(value(route)) });
  /** @type {(Column<RouteData> | false)[]} */
  const columns = [
    { title: 'Total time', layout: 'wide', value: (route) => route.total_ns, cell: (route) => meter(asTime(route.total_ns), route.total_ns, whole) },
    figure('Requests', (route) => route.count, asCount),
    routes.some((route) => route.errors > 0) && figure('Errors', (route) => route.errors, asCount, 'Requests with a status of 500 or more'),
    figure('Median', (route) => route.p50_ns, asTime),
    figure('99%', (route) => route.p99_ns, asTime, 'Only 1 in 100 took longer'),
    { ...figure('Longest', (route) => route.longest_ns, asTime), layout: 'minor' },
    routes.some((route) => route.allocated !== undefined) &&
      { ...figure('Allocated', (route) => (route.allocated ?? 0) / route.count, asBytes, 'By one request, on average'), layout: 'minor' },
    { title: 'Time split', hint: 'Sorts by the share of CPU time', layout: 'wide', value: (route) => route.parts_ns[0] / (route.total_ns || 1), cell: (route) => splitBar(route.parts_ns) },
    { title: 'Route', layout: 'name', value: ({ name }) => name, cell: ({ name }) => routeLabel(name) },
  ];
  return columns.filter((column) => !!column);
}

/** The requests of one trace share its id, so the later ones get a number too. @param {RouteData} route @returns {Example[]} */
function examplesOf({ slowest, typical }) {
  return [...slowest, ...typical].map((request, i, all) => {
    const earlier = all.slice(0, i).filter((other) => other.trace_id === request.trace_id).length;
    return { request, key: earlier > 0 ? `${request.trace_id}-${earlier + 1}` : request.trace_id, label: i < slowest.length ? 'Slowest' : 'Typical' };
  });
}

/** @type {Column<Example>[]} */
const exampleColumns = [
  { title: 'Duration', value: ({ request }) => request.duration_ns, cell: ({ request }) => span(request.has_failed ? 'grew' : '', asTime(request.duration_ns)) },
  { title: 'Time split', value: ({ request }) => request.parts_ns[0] / (request.duration_ns || 1), cell: ({ request }) => splitBar(request.parts_ns) },
  { title: 'Among', value: ({ label }) => label, cell: ({ label }) => span('faint', label) },
  // The ids that the recorder makes up differ only in their second half.
  { title: 'Trace id', layout: 'name', value: ({ key }) => key, cell: ({ request: { trace_id: id } }) => element('span', { class: 'label trace', title: id }, `…${id.slice(-12)}`) },
];

/** A button for each kind that the route has data of. @param {Report} report @param {RouteData} route */
function flameLinks({ run, update }, route) {
  const metrics = run.metrics.filter((metric) => !metric.isSecondary && run.hasDataOfRoute(metric, route));
  const whole = { range: undefined, thread: undefined, search: '', found: undefined, zoom: [], selected: undefined };
  return metrics.length > 0 && box('filters', span('faint', 'Flame graph of'),
    ...metrics.map((metric) => button(metric.label, () => update({ ...whole, view: 'Flame graph', metric, route: route.name }))));
}

/** @param {RouteData} route */
function slowCard({ slow }) {
  return slow && slow.more.length > 0 && card('What the slowest 1% did more of',
    box('faint', `${asMany(slow.count, 'request')} of ${asTime(slow.slow_ns)}, against ${asTime(slow.typical_ns)} in the middle half`),
    ...slow.more.map(({ kind, name, place, more_ns: ns }) => element('div', { class: 'excess', title: [name, place].filter(Boolean).join(' in ') },
      span(`key is-${kind}`, `+${asTime(ns)}`), span('two-lines', span('label', name), place && span('doing', place)))),
    slow.lacks_awaits && remark('Awaits are not compared, as those of one group were not recorded.'));
}

/** @param {Report} report @param {RouteData} route */
function routeDetails(report, route) {
  const { run, state } = report;
  const examples = examplesOf(route);
  const anyHasAwaits = run.metrics.some(({ name }) => name === 'await');
  const [histogram, waterfall] = [box('holder'), box('holder')];
  let chosen = examples.find(({ key }) => key === state.request) ?? examples.at(0);
  function drawChosen() {
    fill(histogram, [latencyHistogram(route, chosen?.request.duration_ns)]);
    fill(waterfall, [chosen && waterfallCard(chosen.request, anyHasAwaits)]);
  }
  drawChosen();
  const list = sortableTable(exampleColumns, examples, state.requestSorting, {
    isChosen: (example) => example === chosen,
    choose(example) {
      chosen = example;
      state.request = example.key;
      drawChosen();
    },
  });
  return [
    box('cards', card(`Latency of ${route.name}`, histogram),
      card(`The mean of ${asMany(route.count, 'request')}: ${asTime(route.total_ns / route.count)}`,
        splitBar(route.parts_ns), splitLegend(route.parts_ns, route.count), flameLinks(report, route)), slowCard(route)),
    box('examples', element('section', { class: 'panel', 'aria-label': 'Slowest and typical requests' }, box('list', list)), waterfall),
  ];
}

/** @param {Report} report */
export function requestsView(report) {
  const { run: { data }, state } = report;
  const list = box('list');
  const details = box('route-details');
  const columns = routeColumns(data.routes);

  /** While a search hides the user's choice, the heaviest route stands in for it. */
  function drawTable() {
    const isMatch = nameMatcher(state.search);
    const listed = data.routes.filter(({ name }) => isMatch({ name, short: name }));
    let chosen = listed.find(({ name }) => name === state.routeRow) ?? listed.find((route) => examplesOf(route).some(({ key }) => key === state.request)) ??
      listed.find(({ name }) => name === state.route) ?? listed.at(0);
    fill(list, [sortableTable(columns, listed, state.routeSorting, {
      isChosen: (route) => route === chosen,
      choose(route) {
        Object.assign(state, { routeRow: route.name, request: route === chosen ? state.request : undefined });
        fill(details, routeDetails(report, (chosen = route)));
      },
    })]);
    fill(details, chosen ? routeDetails(report, chosen) : []);
  }
  drawTable();
  const summary = data.route_count > data.routes.length ? `The ${asCount(data.routes.length)} routes with the most time, of ${asCount(data.route_count)}`
    : `${asMany(data.request_count, 'request')} of ${asMany(data.routes.length, 'route')}`;
  const scope = state.range || state.thread !== undefined ? ', whichever range or thread is chosen' : '';
  return [box('scroller', element('section', { class: 'panel routes', 'aria-label': 'Routes' },
    box('tools', searchBox(state, drawTable), span('faint', summary + scope)), list), details)];
}

/** For the Overview. Returns nothing for a profile without requests. @param {Report} report */
export function routeCard({ run: { data: { routes, route_count: count } }, update }) {
  const whole = sumOfRoutes(routes, (route) => route.total_ns);
  const row = (/** @type {RouteData} */ route) => element('button', { click: () => update({ view: 'Requests', routeRow: route.name, request: undefined, search: '' }) },
    meter(asTime(route.total_ns), route.total_ns, whole),
    span('two-lines', routeLabel(route.name), span('doing', `${asMany(route.count, 'request')}, median ${asTime(route.p50_ns)}, 99% within ${asTime(route.p99_ns)}`)));
  return routes.length > 0 && card('Time in requests by route, over the whole run', box('bars', ...routes.slice(0, ROUTE_LEADER_LIMIT).map(row)),
    count > ROUTE_LEADER_LIMIT && remark(`And ${asCount(count - ROUTE_LEADER_LIMIT)} more.`));
}

/** It narrows the stacks to those of one route. @param {Report} report */
export function routeMenu({ run: { data: { routes } }, state, update }) {
  if (routes.length === 0) return undefined;
  const menu = element('select', { 'aria-label': 'Route', 'data-key': 'route', class: state.route === undefined ? undefined : 'narrowing' },
    element('option', {}, 'Any route, or none'), ...routes.map(({ name }) => element('option', {}, name)));
  menu.selectedIndex = 1 + routes.findIndex(({ name }) => name === state.route);
  menu.addEventListener('change', () => update({ route: routes[menu.selectedIndex - 1]?.name }));
  return menu;
}
