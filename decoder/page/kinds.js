// How the page speaks of each kind.
import { asMeasure } from './text.js';
/** @import { Measure } from './data.js' */

/**
 * @typedef {object} Kind
 * @property {string} name
 * @property {string} label
 * @property {Measure} measure
 * @property {string} counts what a row's count is of
 * @property {boolean} hasClasses
 * @property {(amount: number) => string} format
 */

/** @type {[string, string, Measure, string, boolean][]} */
const kindRows = [
  ['cpu', 'CPU time', 'ns', 'sample', false],
  ['wall', 'Wall time', 'ns', 'sample', false],
  ['alloc-bytes', 'Allocated bytes', 'bytes', 'object', true],
  ['alloc-count', 'Allocated objects', 'count', 'object', true],
  ['pinned-bytes', 'Pinned bytes', 'bytes', 'object', true],
  ['calls', 'Call time', 'ns', 'call', false],
  ['lock', 'Lock waits', 'ns', 'wait', true],
  ['exception', 'Exceptions', 'count', 'exception', true],
  ['jit', 'JIT time', 'ns', 'compilation', false],
];

/** @type {Kind[]} */
export const allKinds = kindRows.map(([name, label, measure, counts, hasClasses]) =>
  ({ name, label, measure, counts, hasClasses, format: asMeasure[measure] }));
