// The trees that a flame graph draws. Their branches are made when first asked for.
/** @import { Keyed, Name, Stacks } from './stacks.js' */
/** @import { Weights } from './run.js' */

/**
 * Where the names that a search wants are, by stack.
 * @typedef {object} Marks
 * @property {Uint8Array} within 1 if one of the stack's frames is wanted
 * @property {Float64Array} beneath the weight of the longer stacks with a wanted frame further in
 */
/**
 * @typedef {object} Branch
 * @property {Name} name
 * @property {Branch | undefined} parent
 * @property {number[]} totals one for each of the tree's weights; the first gives the width
 * @property {number} self by the first
 * @property {() => Branch[]} children widest first
 * @property {(marks: Marks) => number} markedBeneath how much of its width has a wanted frame drawn beneath it
 */

/** @param {() => Branch[]} make */
function lazyChildren(make) {
  /** @type {Branch[] | undefined} */
  let children;
  return () => (children ??= make().sort((a, b) => b.totals[0] - a.totals[0] || a.name.number - b.name.number));
}

/** Callers above their callees. @param {Stacks} stacks @param {Weights[]} weights */
export function calleeTree(stacks, weights) {
  /** @param {number} stack @param {Branch} [parent] */
  function branchOf(stack, parent) {
    /** @type {Branch} */
    const branch = {
      name: stacks.name[stack],
      parent,
      totals: weights.map(({ total }) => total[stack]),
      self: weights[0].self[stack],
      markedBeneath: ({ beneath }) => beneath[stack],
      children: lazyChildren(() => {
        const children = [];
        for (let child = stacks.firstChild[stack]; child; child = stacks.nextSibling[child]) {
          if (weights[0].total[child] > 0) children.push(branchOf(child, branch));
        }
        return children;
      }),
    };
    return branch;
  }
  return branchOf(0);
}

/** Innermost frames above their callers. @param {Stacks} stacks @param {Weights[]} weights */
export function callerTree(stacks, weights) {
  /**
   * @param {Name} name @param {number[]} leaves the stacks that it stands for
   * @param {number[]} rests what is left of each, further out @param {Branch} [parent]
   */
  function branchOf(name, leaves, rests, parent) {
    const totals = weights.map(({ self }) => leaves.reduce((sum, leaf) => sum + self[leaf], 0));
    /** @type {Branch} */
    const branch = {
      name,
      parent,
      totals,
      self: parent && !parent.parent ? totals[0] : 0,
      markedBeneath: ({ within }) => leaves.reduce((sum, leaf, i) => sum + within[rests[i]] * weights[0].self[leaf], 0),
      children: lazyChildren(() => {
        /** @type {Map<Name, [number[], number[]]>} */
        const groups = new Map();
        rests.forEach((rest, i) => {
          if (!rest) return;
          let group = groups.get(stacks.name[rest]);
          if (!group) groups.set(stacks.name[rest], (group = [[], []]));
          group[0].push(leaves[i]);
          group[1].push(stacks.parent[rest]);
        });
        return [...groups].map(([caller, group]) => branchOf(caller, ...group, branch)).filter((child) => child.totals[0] > 0);
      }),
    };
    return branch;
  }
  const leaves = [...stacks.parent.keys()].filter((stack) => weights.some(({ self }) => self[stack] > 0));
  return branchOf(stacks.names[0], leaves, leaves);
}

/** From the root down to the branch. @param {Branch} branch */
export function lineage(branch) {
  const line = [branch];
  for (let above = branch.parent; above; above = above.parent) line.push(above);
  return line.reverse();
}

/** Follows the names as far as the tree has them. @param {Branch} root @param {Keyed[]} names */
export function descend(root, names) {
  let branch = root;
  for (const name of names) {
    const child = branch.children().find((candidate) => candidate.name.key === name.key);
    if (!child) break;
    branch = child;
  }
  return branch;
}
