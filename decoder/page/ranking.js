// Weights by method and by class. A recursive stack counts once.
import { isPlumbing } from './stacks.js';
/** @import { Name, Stacks } from './stacks.js' */
/** @import { Weights } from './run.js' */

/** @typedef {{name: Name, amount: number, doing?: string}} Ranked `doing` is shown beneath the name */

/** A method's self weight includes the classes directly under it. @param {Stacks} stacks @param {Weights} weights @returns {Weights} by name */
export function sumByName(stacks, weights) {
  const self = new Float64Array(stacks.names.length);
  const total = new Float64Array(stacks.names.length);
  const { outermost } = stacks;
  for (let stack = 1; stack < weights.self.length; stack++) {
    if (weights.total[stack] === 0) continue;
    const name = stacks.name[stack];
    self[name.number] += weights.self[stack];
    if (name.isClass) self[stacks.name[stacks.parent[stack]].number] += weights.self[stack];
    if (outermost[stack]) total[name.number] += weights.total[stack];
  }
  return { self, total };
}

/** Leaves out what has no weight. @param {Iterable<[Name, number]>} amounts @returns {Ranked[]} */
export function heaviestFirst(amounts) {
  return [...amounts].filter(([name, amount]) => name.number > 0 && amount > 0).map(([name, amount]) => ({ name, amount })).sort((a, b) => b.amount - a.amount);
}

/** @param {Map<Name, number>} sums @param {Name} name @param {number} amount */
export const addTo = (sums, name, amount) => sums.set(name, (sums.get(name) ?? 0) + amount);

/** By self weight. @param {Stacks} stacks @param {Weights} weights @param {boolean} classes */
export function rank(stacks, weights, classes) {
  const { self } = sumByName(stacks, weights);
  return heaviestFirst(stacks.names.filter((name) => name.isClass === classes).map((name) => [name, self[name.number]]));
}

/** Both look past plumbing, such as ExecutionContext:Run. @param {Stacks} stacks @param {Weights} weights @param {Name} subject */
export function neighbours({ parent, name, outermost }, { total }, subject) {
  /** @param {number} stack */
  const isSkipped = (stack) => name[stack] !== subject && isPlumbing(name[stack]);
  const callerOf = new Int32Array(total.length);

  /** Whether the same caller calls the same callee further out, where that call is counted already. @param {number} stack */
  function repeatsItsCall(stack) {
    for (let outer = stack; !outermost[outer];) {
      do outer = parent[outer]; while (name[outer] !== name[stack]);
      if (name[callerOf[outer]] === name[callerOf[stack]]) return true;
    }
    return false;
  }

  /** @type {Map<Name, number>[]} */
  const [callers, callees] = [new Map(), new Map()];
  for (let stack = 1; stack < total.length; stack++) {
    callerOf[stack] = isSkipped(parent[stack]) ? callerOf[parent[stack]] : parent[stack];
    const [callee, caller] = [name[stack], name[callerOf[stack]]];
    if ((callee !== subject && caller !== subject) || total[stack] === 0 || isSkipped(stack) || repeatsItsCall(stack)) continue;
    if (callee === subject) addTo(callers, caller, total[stack]);
    if (caller === subject) addTo(callees, callee, total[stack]);
  }
  return { callers: heaviestFirst(callers), callees: heaviestFirst(callees) };
}
