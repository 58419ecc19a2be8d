// Finds names by what was typed, and the frames of a flame graph that have them.
import { shortParameters, visible } from './text.js';
/** @import { Stacks } from './stacks.js' */
/** @import { Weights } from './run.js' */
/** @import { Branch, Marks } from './trees.js' */

/** @typedef {{name: string, short: string, id?: string}} Searchable */

/** How many matches can be stepped through. An inverted tree of a large log is too big to build whole. */
export const MATCH_LIMIT = 1000;

/** Letter case and spaces do not count, and Class.Method is as good as Class:Method. @param {string} text */
const comparable = (text) => visible(text).toLowerCase().replace(/\s/g, '').replaceAll(':', '.');

/** @type {WeakMap<Searchable, string>} */
const spellingsByName = new WeakMap();

/** Matches any part of a name, as the page shows it or in full. @param {string} query @returns {(name: Searchable) => boolean} */
export function nameMatcher(query) {
  const wanted = comparable(query.trim());
  if (wanted === '') return () => true;
  return (name) => {
    let spellings = spellingsByName.get(name);
    if (!spellings) spellingsByName.set(name, (spellings = [name.short + shortParameters(name), name.name, name.id ?? ''].map(comparable).join(' ')));
    return spellings.includes(wanted);
  };
}

/** @param {Stacks} stacks @param {Weights} weights @param {boolean[]} wanted by name @returns {Marks} */
function markStacks({ parent, name }, { total }, wanted) {
  const within = new Uint8Array(total.length);
  const beneath = new Float64Array(total.length);
  for (let stack = 1; stack < total.length; stack++) within[stack] = within[parent[stack]] || Number(wanted[name[stack].number]);
  for (let stack = total.length - 1; stack > 0; stack--) beneath[parent[stack]] += wanted[name[stack].number] ? total[stack] : beneath[stack];
  return { within, beneath };
}

/**
 * The frames with a wanted name, among a branch and all beneath it. They are in the order of the picture, from the left.
 * In `amount`, a stack with several matches counts once.
 * @param {Stacks} stacks @param {Weights} weights those that give the widths @param {Branch} top @param {boolean[]} wanted by name
 */
export function findFrames(stacks, weights, top, wanted, limit = MATCH_LIMIT) {
  const marks = markStacks(stacks, weights, wanted);
  /** @type {Branch[]} */
  const branches = [];
  const pending = [top];
  for (let branch = pending.pop(); branch && branches.length < limit; branch = pending.pop()) {
    if (wanted[branch.name.number]) branches.push(branch);
    if (branch.markedBeneath(marks) > 0) for (const child of branch.children().toReversed()) pending.push(child);
  }
  return { branches, amount: wanted[top.name.number] ? top.totals[0] : top.markedBeneath(marks) };
}
