// Weights by method and by class. A recursive stack counts once.
/** @import { Name, Stacks } from './stacks.js' */
/** @import { Weights } from './run.js' */

/** @typedef {{name: Name, amount: number}} Ranked */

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

/** @param {Ranked[]} rows */
const heaviestFirst = (rows) => rows.filter(({ name, amount }) => name.number > 0 && amount > 0).sort((a, b) => b.amount - a.amount);

/** By self weight. @param {Stacks} stacks @param {Weights} weights @param {boolean} classes */
export function rank(stacks, weights, classes) {
  const { self } = sumByName(stacks, weights);
  return heaviestFirst(stacks.names.filter((name) => name.isClass === classes).map((name) => ({ name, amount: self[name.number] })));
}

/** Whether the same caller calls the same callee further out, where that call is counted already. @param {Stacks} stacks @param {number} stack */
function repeatsItsCall({ parent, name, outermost }, stack) {
  for (let outer = stack; !outermost[outer];) {
    do outer = parent[outer]; while (name[outer] !== name[stack]);
    if (name[parent[outer]] === name[parent[stack]]) return true;
  }
  return false;
}

/** @param {Stacks} stacks @param {Weights} weights @param {Name} subject */
export function neighbours(stacks, { total }, subject) {
  /** @type {Map<Name, number>[]} */
  const sums = [new Map(), new Map()];
  for (let stack = 1; stack < total.length; stack++) {
    const callee = stacks.name[stack];
    const caller = stacks.name[stacks.parent[stack]];
    if ((callee !== subject && caller !== subject) || total[stack] === 0 || repeatsItsCall(stacks, stack)) continue;
    if (callee === subject) sums[0].set(caller, (sums[0].get(caller) ?? 0) + total[stack]);
    if (caller === subject) sums[1].set(callee, (sums[1].get(callee) ?? 0) + total[stack]);
  }
  const [callers, callees] = sums.map((sum) => heaviestFirst([...sum].map(([name, amount]) => ({ name, amount }))));
  return { callers, callees };
}
