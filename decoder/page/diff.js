// The page for two runs: a differential flame graph, and the changes by method and class.
import { commonFields, flagField, keepInAddress } from './address.js';
import { box, choice, fill, remark, searchBox, span } from './dom.js';
import { flameGraph } from './flame.js';
import { caveats, labelTexts, showFrame } from './frame.js';
import { changeLabel } from './heap.js';
import { frameTitle } from './methods.js';
import { withFormats } from './metrics.js';
import { sumByName } from './ranking.js';
import { metricChoice } from './report.js';
import { routeChanges } from './route_diff.js';
import { Run } from './run.js';
import { nameMatcher } from './search.js';
import { Stacks } from './stacks.js';
import { nameLabel, sortableTable } from './table.js';
import { asChange, asCount, asCountEach, asShare, shortCommand } from './text.js';
/** @import { DiffData, Population, ProfileData } from './data.js' */
/** @import { FlameState } from './flame.js' */
/** @import { Metric } from './metrics.js' */
/** @import { Weights } from './run.js' */
/** @import { Name } from './stacks.js' */
/** @import { Column, Sorting } from './table.js' */

/** @typedef {FlameState & {view: string, metric: Metric, widthsBefore: boolean, classes: boolean, sorting: Sorting}} DiffState */
/** @typedef {{before: number, after: number, amount: number, noise: number, isNoise: boolean}} Change */
/**
 * There are four weights: the metric before and after, and then its variance before and after.
 * @typedef {{stacks: Stacks, weights: Weights[], changeOf: (amounts: number[]) => Change, divisors: number[]}} Comparison
 * `divisors` are the counts of requests before and after, or 1 where totals are compared.
 */

const STANDARD_ERRORS = 3;

/** This is noise_variance() of analyses/noise.c. @param {Population} all @param {number} amount @param {number} variance */
function noiseVariance(all, amount, variance) {
  const share = Math.min(amount / Math.max(all.amount, 1), 1);
  const unseen = amount > 0 ? 0 : (all.variance / Math.max(all.amount, 1)) ** 2;
  if (!all.is_measured) return variance + unseen;
  const step = (variance / Math.max(amount, 1)) ** 2;
  return (1 - share) ** 2 * variance + share ** 2 * (Math.max(all.variance - variance, 0) + all.error) + step + unseen;
}

/** This follows change_of() of analyses/comparison.c. @param {Run<ProfileData>[]} runs @param {Metric} metric @param {number[]} divisors @returns {Comparison} */
function compare(runs, metric, divisors) {
  const common = Math.min(...divisors);
  const scales = divisors.map((count) => common / count);
  const weights = [...runs.map((run) => run.weigh(metric, {})), ...runs.map((run) => run.variances(metric))];
  const populations = runs.map((run) => run.population(metric));
  /** @param {number[]} amounts @param {number} side */
  const variance = (amounts, side) => scales[side] ** 2 * noiseVariance(populations[side], amounts[side], amounts[side + 2]);
  return {
    stacks: runs[0].stacks,
    weights,
    divisors,
    changeOf(amounts) {
      const [before, after] = scales.map((scale, side) => Math.round(amounts[side] * scale));
      const oneRequest = divisors[0] === divisors[1] ? 0 : Math.ceil(Math.max(before, after) / common);
      const noise = Math.floor(STANDARD_ERRORS * Math.sqrt(variance(amounts, 0) + variance(amounts, 1))) + oneRequest;
      const isNoise = noise > 0 && Math.abs(after - before) <= noise;
      return { before: before / common, after: after / common, amount: (after - before) / common, noise: noise / common, isNoise };
    },
  };
}

/** Real changes come first, then noise, and then what did not change. @param {Change} change */
const tierOf = ({ amount, isNoise }) => (amount === 0 ? 2 : Number(isNoise));

/** @param {Change} change */
function relativeChange({ before, after, amount }) {
  if (amount !== 0 && (before === 0 || after === 0)) return amount > 0 ? 'new' : 'gone';
  return asChange((part) => asShare(part, before), amount);
}

/** @param {Change} change @param {Metric} metric */
function changeText(change, { format }) {
  const noise = change.noise > 0 ? ` · ${change.isNoise ? 'within' : 'beyond'} the noise of ±${format(change.noise)}` : '';
  return `${format(change.before)} → ${format(change.after)}: ${asChange(format, change.amount)} (${relativeChange(change)})${noise}`;
}

/** @param {Change} change */
function changeColour({ before, after, amount, isNoise }) {
  if (isNoise || amount === 0) return 'var(--native)';
  const strength = Math.min(100, 20 + 120 * Math.sqrt(Math.abs(amount) / Math.max(before, after)));
  return `color-mix(in oklab,var(--${amount > 0 ? 'more' : 'less'}) ${Math.round(strength)}%,var(--surface))`;
}

/** @param {Comparison} comparison @param {DiffState} state */
function differentialFlame({ stacks, weights, changeOf, divisors }, state) {
  const side = state.widthsBefore ? 0 : 1;
  return flameGraph({
    stacks,
    weights: [weights[side], ...weights],
    format: (amount) => state.metric.format(amount / divisors[side]),
    legend: [['var(--more)', 'More'], ['var(--less)', 'Less'], ['var(--native)', 'Same, or within noise']],
    brief({ totals }) {
      const { amount, isNoise } = changeOf(totals.slice(1));
      return amount === 0 ? '' : `${isNoise ? '~ ' : ''}${asChange(state.metric.format, amount)}`;
    },
    colour: ({ totals }) => changeColour(changeOf(totals.slice(1))),
    figures: ({ totals }) => changeText(changeOf(totals.slice(1)), state.metric),
  }, state);
}

/** @param {Comparison} comparison @param {DiffState} state @param {(changes: Partial<DiffState>) => void} update */
function changeTable({ stacks, weights, changeOf }, state, update) {
  const { format, hasClasses } = state.metric;
  const classes = state.classes && hasClasses;
  const sums = weights.map((ofRun) => sumByName(stacks, ofRun));
  const rows = stacks.names.filter((name) => name.number > 0 && name.isClass === classes).map((name) => ({
    name,
    self: changeOf(sums.map(({ self }) => self[name.number])),
    total: changeOf(sums.map(({ total }) => total[name.number])),
  })).filter(({ total }) => total.before + total.after > 0)
    .sort((a, b) => b.total.amount - a.total.amount || b.self.after - a.self.after);

  /** @typedef {Column<{name: Name, self: Change, total: Change}>} ChangeColumn */
  /** @param {string} title @param {'self' | 'total'} key @returns {ChangeColumn} */
  const changeColumn = (title, key) => ({
    title,
    layout: 'wide',
    value: (row) => Math.abs(row[key].amount),
    tier: (row) => tierOf(row[key]),
    cell: ({ [key]: change }) => (change.isNoise ? span('faint', `~ ${asChange(format, change.amount)}`) : changeLabel(format, change.amount)),
  });
  /** @type {ChangeColumn[]} */
  const columns = [
    changeColumn(classes ? 'Change' : 'Self change', 'self'),
    { title: 'Relative', value: ({ self }) => self.amount / (self.before || 1), tier: ({ self }) => tierOf(self), cell: ({ self }) => relativeChange(self) },
    { title: 'Before', value: ({ self }) => self.before, cell: ({ self }) => format(self.before) },
    { title: 'After', value: ({ self }) => self.after, cell: ({ self }) => format(self.after) },
    ...(classes ? [] : [changeColumn('With callees', 'total')]),
    { title: classes ? 'Class' : frameTitle(state.metric), layout: 'name', value: ({ name }) => name.short, cell: ({ name }) => nameLabel(name) },
  ];
  const list = box('list');
  function drawTable() {
    const matches = nameMatcher(state.search);
    fill(list, [sortableTable(columns, rows.filter(({ name }) => matches(name)), state.sorting)]);
  }
  drawTable();
  return box('panel', box('tools', searchBox(state, drawTable), hasClasses && choice('Rows', [[false, `By ${state.metric.frameNoun}`], [true, 'By class']], classes, (value) => update({ classes: value })),
    span('gap'), rows.some(({ self }) => self.isNoise) && span('faint', '~ marks a change within noise')), list);
}

/** @param {DiffData} data */
export function showDiff({ metrics, compared, before, after, requests, request_counts: counts }) {
  const allMetrics = withFormats(metrics).map((metric) => (counts && metric.measure === 'count' ? { ...metric, format: asCountEach } : metric));
  const stacks = new Stacks();
  const runs = [new Run(before, stacks, allMetrics), new Run(after, stacks, allMetrics)];
  const choices = allMetrics.filter(({ name }) => compared.includes(name));
  const heading = {
    title: `${before.logs[0].path} → ${after.logs[0].path}`,
    subtitle: [...new Set([before, after].map((run) => [shortCommand(run.logs[0].command), ...labelTexts(run)].join(' · ')))].join(' → '),
    problems: [...before.problems, ...after.problems],
    views: [...(choices.length > 0 ? ['Flame graph', 'Methods'] : []), ...(requests.length > 0 ? ['Requests'] : [])],
  };
  const notes = [...new Set([before, after].flatMap(caveats))];
  const basis = counts ? `Figures are per request, of ${counts.map(asCount).join(' before and ')} after.`
    : requests.length > 0 && 'Figures are totals. The Requests view has them per request, and so does a page written with --route.';
  /** @type {DiffState} */
  const state = {
    view: heading.views[0], metric: choices.find(({ name }) => name === compared[0]) ?? allMetrics[0], widthsBefore: false,
    search: '', inverted: false, zoom: [], classes: false, sorting: { title: '', reversed: false },
  };
  /** @param {Partial<DiffState>} changes */
  function update(changes) {
    Object.assign(state, changes);
    const frame = { ...heading, view: state.view, open: (/** @type {string} */ view) => update({ view }) };
    if (state.view === 'Requests') {
      showFrame(frame, [routeChanges(requests, state)]);
      return;
    }
    const comparison = compare(runs, state.metric, counts ?? [1, 1]);
    const isFlame = state.view === 'Flame graph';
    const whole = comparison.changeOf(comparison.weights.map(({ total }) => total[0]));
    showFrame(frame, [
      box('filters',
        metricChoice(choices, state.metric, (metric) => update({ metric })),
        span('gap'),
        isFlame && choice('Widths', [[true, 'Widths before'], [false, 'Widths after']], state.widthsBefore, (widthsBefore) => update({ widthsBefore }))),
      box('card', box('big verdict', changeText(whole, state.metric)), basis && remark(basis), ...notes.map((note) => remark(note))),
      isFlame ? differentialFlame(comparison, state) : changeTable(comparison, state, update),
    ]);
  }
  keepInAddress(state, { ...commonFields(heading.views, [state.metric, ...choices]), widthsBefore: flagField('widths-before') }, () => update({ selected: undefined }));
}
