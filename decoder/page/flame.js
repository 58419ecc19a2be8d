// A flame graph with zoom, search and inversion, for the mouse and the keyboard.
import { box, button, element, fill, hideTooltip, percent, searchBox, showTooltip, span } from './dom.js';
import { asShare, matcher } from './text.js';
import { calleeTree, callerTree, descend, lineage } from './trees.js';
/** @import { Child } from './dom.js' */
/** @import { Weights } from './run.js' */
/** @import { Name, Stacks } from './stacks.js' */
/** @import { Branch } from './trees.js' */

/** @typedef {{search: string, inverted: boolean, zoom: Name[]}} FlameState */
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

/** Leaves out narrow frames, as many as it takes to stay quick. @param {Branch} zoomed */
function layOut(zoomed) {
  const line = lineage(zoomed);
  for (let narrowest = NARROWEST_SHARE; ; narrowest *= 2) {
    const places = line.map((branch, depth) => ({ branch, depth, left: 0, width: 1 }));
    let hidesSome = false;
    for (let i = places.length - 1; i < places.length && places.length <= FRAME_LIMIT; i++) {
      let { left } = places[i];
      for (const branch of places[i].branch.children()) {
        const width = branch.totals[0] / zoomed.totals[0];
        hidesSome ||= width < narrowest;
        if (width < narrowest) break;
        places.push({ branch, depth: places[i].depth + 1, left, width });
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
  const reset = button('Reset zoom', () => zoomTo(root));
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
  let current;

  /** @param {Branch} branch @returns {Child[]} */
  const describe = (branch) => [box('title', branch.name.name), box('figures', subject.figures(branch)), box('faint', origin(branch.name))];

  /** @param {Branch} branch */
  function moveTo(branch) {
    drawn.get(current)?.classList.remove('current');
    drawn.get(branch)?.classList.add('current');
    current = branch;
    const { open } = subject;
    fill(status, [box('about', ...describe(branch)), open && branch.parent && button('Callers and callees', () => open(branch.name))]);
  }

  function search() {
    const isSearching = state.search.trim() !== '';
    const matches = matcher(state.search);
    const wanted = isSearching ? stacks.names.map((name) => name.number > 0 && (matches(name.name) || matches(name.id))) : [];
    frames.classList.toggle('searching', isSearching);
    for (const [branch, frame] of drawn) frame.classList.toggle('match', Boolean(wanted[branch.name.number]));
    const amount = isSearching ? stacks.weightWith(weights[0].self, wanted) : 0;
    fill(matched, [isSearching && (amount ? `${format(amount)} (${asShare(amount, root.totals[0])}) in matches` : 'No match')]);
  }

  /** @param {Branch} zoomed */
  function draw(zoomed) {
    const { places, hiddenUnder } = layOut(zoomed);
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
    moveTo(zoomed);
  }

  /** @param {Branch} branch */
  function zoomTo(branch) {
    state.zoom = lineage(branch).slice(1).map(({ name }) => name);
    draw(branch);
    drawn.get(branch)?.scrollIntoView({ block: 'nearest' });
  }

  function buildTree() {
    root = (state.inverted ? callerTree : calleeTree)(stacks, weights);
    invert.ariaPressed = String(state.inverted);
    draw(descend(root, state.zoom));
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
    drawn.get(target)?.scrollIntoView({ block: 'nearest' });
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

  buildTree();
  const legend = subject.legend.map(([colour, meaning]) => element('span', { class: 'key', style: `--colour:${colour}` }, meaning));
  return box('panel', box('tools', searchBox(state, search), invert, reset, matched, span('gap'), hidden, ...legend), graph, status);
}
