// A flame graph with zoom, search and inversion, for the mouse and the keyboard.
import { box, button, element, fill, hideTooltip, percent, refill, searchBox, showTooltip, span } from './dom.js';
import { findFrames, MATCH_LIMIT, nameMatcher } from './search.js';
import { asCount, asShare } from './text.js';
import { calleeTree, callerTree, descend, lineage } from './trees.js';
/** @import { Child } from './dom.js' */
/** @import { Weights } from './run.js' */
/** @import { Keyed, Name, Stacks } from './stacks.js' */
/** @import { Branch } from './trees.js' */

/**
 * @typedef {object} FlameState
 * @property {string} search
 * @property {Keyed} [found] one exact name, which takes the place of the search
 * @property {boolean} inverted
 * @property {Keyed[]} zoom the path to the frame that has the full width
 * @property {Keyed[]} [selected] the path to the frame that the status line describes
 */
/**
 * @typedef {object} FlameSubject
 * @property {Stacks} stacks
 * @property {Weights[]} weights
 * @property {(amount: number) => string} format
 * @property {(branch: Branch) => string} colour
 * @property {(branch: Branch) => string} brief a figure for a frame that has room
 * @property {(branch: Branch) => string} figures
 * @property {[string, string][]} legend colours and their meanings
 * @property {(name: Name) => void} [open] shows it among the methods
 */

const ROW_PIXELS = 19;
const FRAME_LIMIT = 5000;
const NARROWEST_SHARE = 0.002;
const NARROWEST_LABELLED_SHARE = 0.025;
const NARROWEST_SHARE_WITH_FIGURE = 0.12;

/** @param {Name} name */
export function origin({ assembly, file, line }) {
  return [assembly, file && `starts at ${file}:${line}`].filter(Boolean).join(' · ');
}

/** @param {Branch} branch */
const pathTo = (branch) => lineage(branch).slice(1).map(({ name }) => name);

/** Leaves out narrow frames, as many as it takes to stay quick, but never the selected one. @param {Branch} zoomed @param {Branch} selected */
function layOut(zoomed, selected) {
  const line = lineage(zoomed);
  const kept = lineage(selected);
  for (let narrowest = NARROWEST_SHARE; ; narrowest *= 2) {
    const places = line.map((branch, depth) => ({ branch, depth, left: 0, width: 1 }));
    let hidesSome = false;
    for (let i = places.length - 1; i < places.length && places.length <= FRAME_LIMIT; i++) {
      let { left } = places[i];
      const depth = places[i].depth + 1;
      for (const branch of places[i].branch.children()) {
        const width = branch.totals[0] / zoomed.totals[0];
        if (width >= narrowest || branch === kept[depth]) places.push({ branch, depth, left, width });
        else hidesSome = true;
        left += width;
      }
    }
    if (places.length <= FRAME_LIMIT || narrowest > 1) return { places, hiddenUnder: hidesSome ? narrowest : 0 };
  }
}

/** @param {FlameSubject} subject @param {FlameState} state is kept up to date */
export function flameGraph(subject, state) {
  const { stacks, weights, format } = subject;
  const frames = box('frames');
  const status = element('div', { class: 'status', role: 'status' });
  const matched = element('output', { 'aria-label': 'Matches' });
  const hidden = span('faint');
  const input = searchBox(state, search);
  const position = element('span', { class: 'faint', 'aria-live': 'polite' });
  const stepper = span('stepper', box('choice',
    button('‹', () => step(-1), { 'aria-label': 'Previous match', title: 'Previous match (Shift+Enter)' }),
    button('›', () => step(1), { 'aria-label': 'Next match', title: 'Next match (Enter)' })), position);
  const reset = button('Reset zoom', () => {
    graph.focus({ preventScroll: true }); // The button is about to be disabled.
    zoomTo(root);
  });
  const invert = button('Invert', () => {
    state.inverted = !state.inverted;
    state.zoom = [];
    buildTree();
  }, { title: 'Innermost frames first (i)', 'aria-keyshortcuts': 'i' });
  /** @type {Map<Branch, HTMLElement>} */
  const drawn = new Map();
  /** @type {WeakMap<EventTarget, Branch>} */
  const branchAt = new WeakMap();
  /** @type {Branch} */
  let root;
  /** @type {Branch} */
  let zoomed;
  /** @type {Branch} */
  let current;
  /** @type {Branch[]} */
  let matches = [];

  /** @param {Branch} branch @returns {Child[]} */
  const describe = (branch) => [box('title', branch.name.name), box('figures', subject.figures(branch)), box('faint', origin(branch.name))];

  function showCurrent() {
    frames.querySelector('.current')?.classList.remove('current');
    drawn.get(current)?.classList.add('current');
    const { open } = subject;
    const { name, parent } = current;
    refill(status, [box('about', ...describe(current)), open && parent && button('Callers and callees', () => open(name))]);
    const count = asCount(matches.length) + (matches.length === MATCH_LIMIT ? '+' : '');
    const place = matches.indexOf(current) + 1;
    fill(position, [place > 0 ? `${asCount(place)} of ${count}` : `${count} ${matches.length === 1 ? 'frame' : 'frames'}`]);
  }

  /** @param {Branch} branch */
  function moveTo(branch) {
    current = branch;
    state.selected = pathTo(branch);
    if (drawn.has(branch)) showCurrent();
    else draw();
    drawn.get(branch)?.scrollIntoView({ block: 'nearest' });
  }

  /** @param {1 | -1} direction */
  function step(direction) {
    const place = matches.indexOf(current);
    const next = matches.at(place < 0 ? Math.min(direction, 0) : (place + direction) % matches.length);
    if (next) moveTo(next);
  }

  /** By name: whether it is the given one. @param {Keyed} wanted */
  const only = (wanted) => stacks.names.map(({ key }) => key === wanted.key);
  const foundName = () => stacks.names.find(({ key }) => key === state.found?.key);

  function search() {
    const found = foundName();
    const isSearching = found !== undefined || state.search.trim() !== '';
    const isMatch = nameMatcher(state.search);
    const wanted = found ? only(found) : stacks.names.map((name) => isSearching && name.number > 0 && isMatch(name));
    const { branches, amount } = isSearching ? findFrames(stacks, weights[0], zoomed, wanted) : { branches: [], amount: 0 };
    matches = amount > 0 ? branches : [];
    frames.classList.toggle('searching', isSearching);
    for (const [branch, frame] of drawn) frame.classList.toggle('match', wanted[branch.name.number] && !frame.classList.contains('above'));
    const sum = `${format(amount)} (${asShare(amount, zoomed.totals[0])}${zoomed === root ? '' : ' of the zoom'}) in ${found?.short ?? 'matches'}`;
    fill(matched, [isSearching && (amount ? sum : `No match${zoomed === root ? '' : ' within the zoom'}`)]);
    stepper.hidden = matches.length === 0;
    showCurrent();
  }

  function draw() {
    const { places, hiddenUnder } = layOut(zoomed, current);
    const zoomedDepth = lineage(zoomed).length - 1;
    drawn.clear();
    for (const { branch, depth, left, width } of places) {
      const style = `left:${percent(left)};width:${percent(width)};top:${depth * ROW_PIXELS}px;--colour:${subject.colour(branch)}`;
      const frame = element('div', { class: depth < zoomedDepth ? 'frame above' : 'frame', style },
        width >= NARROWEST_LABELLED_SHARE && branch.name.short, width >= NARROWEST_SHARE_WITH_FIGURE && span('brief', subject.brief(branch)));
      drawn.set(branch, frame);
      branchAt.set(frame, branch);
    }
    fill(frames, root.totals[0] > 0 ? [...drawn.values()] : [box('empty', 'Nothing of this kind was recorded here.')]);
    fill(hidden, [hiddenUnder > 0 && `Zoom in for frames under ${asShare(hiddenUnder, 1)} of the width`]);
    reset.disabled = zoomed === root;
    search();
  }

  /** @param {Branch} branch */
  function zoomTo(branch) {
    state.zoom = pathTo(branch);
    zoomed = branch;
    drawn.clear();
    moveTo(branch);
  }

  /** The frame that was selected, or if this tree lacks it, the first one of that name. */
  function findSelected() {
    const path = state.selected ?? (state.found ? [state.found] : []);
    const name = path.at(-1);
    if (!name) return zoomed;
    const line = lineage(descend(root, path));
    if (line.length > path.length && line.includes(zoomed)) return line[path.length];
    return findFrames(stacks, weights[0], zoomed, only(name), 1).branches[0] ?? zoomed;
  }

  function buildTree() {
    root = (state.inverted ? callerTree : calleeTree)(stacks, weights);
    zoomed = descend(root, state.zoom);
    current = findSelected();
    invert.ariaPressed = String(state.inverted);
    draw();
    // The first time, the graph is not yet in the page.
    queueMicrotask(() => drawn.get(current)?.scrollIntoView({ block: 'nearest' }));
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    const siblings = current.parent?.children() ?? [];
    const place = siblings.indexOf(current);
    /** @type {Record<string, Branch | undefined>} */
    const targets = {
      ArrowUp: current.parent,
      ArrowDown: current.children().find((child) => drawn.has(child)) ?? current.children()[0],
      ArrowLeft: siblings[place - 1],
      ArrowRight: siblings[place + 1],
      Enter: current,
      Escape: root,
    };
    if (!(event.key in targets) || event.altKey) return;
    event.preventDefault();
    const target = targets[event.key] ?? current;
    if (event.key.startsWith('Arrow') && drawn.has(target)) moveTo(target);
    else zoomTo(target);
  }

  /** @param {MouseEvent} event */
  const pointedAt = ({ target }) => target && branchAt.get(target);
  const graph = element('div', {
    class: 'flame', tabindex: 0, role: 'application', 'data-key': 'flame', keydown, mouseleave: hideTooltip,
    'aria-label': 'Flame graph. Arrows move, Enter zooms in, Escape zooms out.',
  }, frames);
  graph.addEventListener('click', (event) => {
    const branch = pointedAt(event);
    if (branch) zoomTo(branch);
  });
  graph.addEventListener('mousemove', (event) => {
    const branch = pointedAt(event);
    if (branch) showTooltip(event, describe(branch));
    else hideTooltip();
  });

  input.value = foundName()?.short ?? state.search;
  input.addEventListener('keydown', ({ key, shiftKey }) => key === 'Enter' && step(shiftKey ? -1 : 1));

  buildTree();
  const legend = subject.legend.map(([colour, meaning]) => element('span', { class: 'key', style: `--colour:${colour}` }, meaning));
  return box('panel', box('tools', input, invert, reset, stepper, matched, span('gap'), hidden, span('legend', ...legend)), graph, status);
}
