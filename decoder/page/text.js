// Figures and names in words, as the text reports spell them.
/** @import { Measure } from './data.js' */

/** @param {number} amount @param {string[]} units each 1000 of the one before */
function scaled(amount, units) {
  let unit = 0;
  for (; amount >= 999.5 && unit + 1 < units.length; unit++) amount /= 1000;
  const decimals = unit === 0 || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return `${(Math.round(amount * 10 ** decimals) / 10 ** decimals).toFixed(decimals)} ${units[unit]}`;
}

/** @param {number} count */
export const asCount = (count) => Math.round(count).toLocaleString('en-US');
/** @param {number} bytes */
export const asBytes = (bytes) => scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB']);
/** @param {number} ns */
export const asTime = (ns) => scaled(ns, ['ns', 'µs', 'ms', 's']);
/** @type {Record<Measure, (amount: number) => string>} */
export const asMeasure = { count: asCount, bytes: asBytes, ns: asTime };
/** One request in a thousand may throw, so a small share keeps its decimals. @param {number} share */
export const asCountEach = (share) => (Number.isInteger(share) || share >= 100 ? asCount(share) : share.toFixed(share < 0.1 ? 4 : 2));
/** @param {number} part @param {number} whole */
export const asShare = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
/** @param {number} count @param {string} noun */
export const asMany = (count, noun) => `${asCount(count)} ${noun}${count === 1 ? '' : noun.endsWith('s') ? 'es' : 's'}`;
/** @param {(amount: number) => string} as @param {number} change */
export const asChange = (as, change) => (change > 0 ? '+' : change < 0 ? '−' : '') + as(Math.abs(change));

/** @param {string} word */
export const capitalized = (word) => word[0].toUpperCase() + word.slice(1);

/** Spells out the characters that would hide, break or reorder text. @param {string} text */
export function visible(text) {
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x80 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16).padStart(4, '0')}`;
  });
}

/** @param {string} name */
export const withoutNamespaces = (name) => name.replace(/(?<![\w.])(?:[A-Za-z_]\w*\.)+(?=[A-Za-z_<])/g, '');

/** A managed name without its namespaces and parameters, but with any label in brackets. @param {string} name */
export const shortName = (name) => withoutNamespaces(name.replace(/^\(wrapper [^)]*\) | \([^()]*\)(?=$| \[)/g, ''));

/** What a table shows after a short name. @param {{name: string, short: string}} name */
export const shortParameters = ({ name, short }) => (short === name ? '' : withoutNamespaces(/ \([^()]*\)$/.exec(name)?.[0] ?? ''));

/** The file may have been compiled on Windows. @param {string} path */
export const fileName = (path) => path.replace(/.*[/\\]/s, '');

/** Without the profiler's flag and the folders. @param {string} command */
export const shortCommand = (command) => command.replace(/ --profile=\S*/g, '').replace(/(?<=^| )[\w./~-]*\/(?=[^\s/])/g, '');

/**
 * A few letters that stand for a method or class in an address. They are the same in every page, so a link outlives a new export.
 * This is the FNV-1a hash.
 * @param {string} id @param {string} assembly @param {boolean} isClass
 */
export function nameKey(id, assembly, isClass) {
  const text = `${isClass}\0${id}\0${assembly}`;
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(36);
}
