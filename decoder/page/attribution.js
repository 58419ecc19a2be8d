// Gives the weight of each stack to the code that the user can change. It is the rule of analyses/attribution.c, which the page
// has to apply itself, as the user chooses the range, the thread and whether native frames count.
import { addTo, heaviestFirst } from './ranking.js';
import { isPlumbing } from './stacks.js';
/** @import { Ranked } from './ranking.js' */
/** @import { Weights } from './run.js' */
/** @import { Name, Stacks } from './stacks.js' */

/**
 * Who answers for one stack.
 * @typedef {object} Blame
 * @property {Name} method the program's innermost method, or else a stand-in: [GC], [JIT], or an assembly's name in brackets
 * @property {Name} [beneath] what it called, past any plumbing; absent for its own code
 */
/**
 * A method of the program or a stand-in, with all that happened in it and in the libraries beneath it.
 * @typedef {Ranked & {ownAmount: number, beneath: Ranked[], classes: Ranked[]}} Culprit
 */

/** @param {Stacks} stacks @param {number} stack its innermost frame is no class @returns {Blame} */
function blameStack(stacks, stack) {
  /** @type {Partial<Record<'callee' | 'activity' | 'library' | 'managed' | 'native', Name>>} */
  const found = {};
  for (; stack > 0; stack = stacks.parent[stack]) {
    const name = stacks.name[stack];
    const { role } = name;
    if (role === 'program') return { method: name, beneath: found.callee };
    if (role === 'resumer' && found.library) break;
    if (role === 'recorder' && !found.managed) found.callee = found.native = undefined;
    if (role === 'glue' || role === 'recorder') continue;
    if (role === 'activity') found.activity = name;
    else if (!name.native) found.managed ??= name;
    if (isPlumbing(name)) continue;
    found.callee = name;
    if (name.native) found.native ??= name;
    else if (name.assembly) found.library = name;
  }
  if (found.activity) return { method: found.activity };
  const method = found.library ?? found.managed;
  if (method) return method.assembly ? { method: stacks.standIn(method.assembly), beneath: method } : { method };
  return { method: stacks.standIn(), beneath: found.native };
}

/**
 * Calls `visit` for each stack that has weight. Its innermost frame may be a class.
 * @param {Stacks} stacks @param {Weights} weights @param {(blame: Blame, amount: number, innermost: Name) => void} visit
 */
function eachBlame(stacks, { self }, visit) {
  for (let stack = 0; stack < self.length; stack++) {
    const innermost = stacks.name[stack];
    if (self[stack] > 0) visit(blameStack(stacks, innermost.isClass ? stacks.parent[stack] : stack), self[stack], innermost);
  }
}

/**
 * The class and the callee that have the most of a culprit, as the text report words them.
 * @param {{amount: number, ownAmount: number, beneath: Ranked[], classes: Ranked[]}} culprit
 */
function describeDoing({ amount, ownAmount, beneath: [callee], classes: [ofClass] }) {
  /** A share is spelled out unless it is nearly all. @param {Ranked} part */
  const share = (part) => (part.amount < 0.9 * amount ? `${Math.round((100 * part.amount) / amount)}% ` : '');
  return [ofClass && share(ofClass) + ofClass.name.short, callee?.amount > ownAmount && `${share(callee)}in ${callee.name.short}`].filter(Boolean).join(', ');
}

/** Heaviest first. @param {Stacks} stacks @param {Weights} weights @param {Name} [ofClass] leaves out all other classes @returns {Culprit[]} */
export function rankCulprits(stacks, weights, ofClass) {
  /** @type {Map<Name, {amount: number, ownAmount: number, beneath: Map<Name, number>, classes: Map<Name, number>}>} */
  const sums = new Map();
  eachBlame(stacks, weights, ({ method, beneath }, amount, innermost) => {
    if (ofClass && innermost !== ofClass) return;
    let sum = sums.get(method);
    if (!sum) sums.set(method, (sum = { amount: 0, ownAmount: 0, beneath: new Map(), classes: new Map() }));
    sum.amount += amount;
    if (beneath) addTo(sum.beneath, beneath, amount);
    else sum.ownAmount += amount;
    if (innermost.isClass && !ofClass) addTo(sum.classes, innermost, amount);
  });
  return [...sums].map(([name, sum]) => ({ ...sum, name, beneath: heaviestFirst(sum.beneath), classes: heaviestFirst(sum.classes) }))
    .map((culprit) => ({ ...culprit, doing: describeDoing(culprit) }))
    .sort((a, b) => b.amount - a.amount);
}

/**
 * By name. With `areCalls`, the calls that the program makes to libraries are not counted as calls of its method.
 * @param {Stacks} stacks @param {Weights} counts @param {boolean} areCalls
 */
export function countByCulprit(stacks, counts, areCalls) {
  const sums = new Float64Array(stacks.names.length);
  eachBlame(stacks, counts, ({ method }, count, innermost) => {
    if (!areCalls || method.role !== 'program' || innermost === method) sums[method.number] += count;
  });
  return sums;
}
