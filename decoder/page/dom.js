// Builds elements. Strings only ever become text nodes and attribute values, never markup.
import { visible } from './text.js';

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: never) => void)>} Attributes */

/** @param {Element} parent @param {Child[]} children */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(typeof child === 'string' ? visible(child) : child);
}

/**
 * A function among the attributes listens for the event of that name.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const result = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') result.addEventListener(name, /** @type {EventListener} */ (value));
    else if (value !== undefined) result.setAttribute(name, visible(String(value)));
  }
  fill(result, children);
  return result;
}

/** @param {string} className @param {Child[]} children */
export const box = (className, ...children) => element('div', { class: className }, ...children);
/** @param {string} className @param {Child[]} children */
export const span = (className, ...children) => element('span', { class: className }, ...children);
/** @param {Child[]} children */
export const remark = (...children) => element('p', { class: 'remark' }, ...children);
/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) => element('section', { class: 'card', 'aria-label': title }, element('h2', {}, title), ...children);
/** @param {number} fraction */
export const percent = (fraction) => `${(100 * fraction).toFixed(4)}%`;

/** @param {string} label @param {() => void} click @param {Attributes} attributes */
export function button(label, click, attributes = {}) {
  return element('button', { 'data-key': label, click, ...attributes }, label);
}

/**
 * Buttons of which one is pressed.
 * @template Value
 * @param {string} label @param {[Value, string][]} options @param {Value} chosen @param {(value: Value) => void} choose
 */
export function choice(label, options, chosen, choose) {
  return element('div', { class: 'choice', role: 'group', 'aria-label': label },
    ...options.map(([value, text]) => button(text, () => choose(value), { 'aria-pressed': value === chosen, 'data-key': `${label} ${text}` })));
}

/** Typing ends the search for one exact name. @param {{search: string, found?: unknown}} state @param {() => void} changed */
export function searchBox(state, changed) {
  const input = element('input', { type: 'search', placeholder: 'Search  /', 'aria-label': 'Search', 'data-key': 'search', spellcheck: false });
  input.value = state.search;
  input.addEventListener('input', () => {
    state.search = input.value;
    state.found = undefined;
    changed();
  });
  return input;
}

/** Where the focus goes if its element has no successor, best first. */
const FOCUS_FALLBACKS = ['.flame', 'tr[tabindex="0"]', 'input', '.plots', 'nav [aria-pressed=true]', 'button'];

/**
 * Replaces the children. The focus goes to the new element with the same data-key, or else to the main control among them.
 * @param {Element} parent @param {Child[]} children
 */
export function refill(parent, children) {
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  fill(parent, children);
  if (!focused) return;
  const sameKey = `[data-key="${CSS.escape(focused.getAttribute('data-key') ?? '')}"]:not(:disabled)`;
  const successor = [sameKey, ...FOCUS_FALLBACKS].map((selector) => parent.querySelector(selector)).find(Boolean);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export function hideTooltip() {
  byId('tooltip').hidden = true;
}

/** @param {MouseEvent} event @param {Child[]} children */
export function showTooltip({ clientX, clientY }, children) {
  const tooltip = byId('tooltip');
  fill(tooltip, children);
  tooltip.hidden = false;
  const left = Math.max(0, Math.min(clientX + 14, innerWidth - tooltip.offsetWidth - 20));
  const top = clientY + 30 + tooltip.offsetHeight < innerHeight ? clientY + 18 : clientY - tooltip.offsetHeight - 10;
  tooltip.style.translate = `${left}px ${top}px`;
}
