// Keeps the page's state in the fragment of its address, so that Back, Forward, reload and links work.
/** @import { Metric } from './metrics.js' */
/** @import { Keyed } from './stacks.js' */
/** @import { Sorting } from './table.js' */

/**
 * How one member of the state is spelled in the address.
 * @template Value
 * @typedef {object} AddressField
 * @property {string} key
 * @property {(value: Value) => string} write
 * @property {(text: string) => Value | undefined} read returns undefined for a text that means nothing on this page
 * @property {boolean} [isGradual] a run of keystrokes that change it makes one entry in the history
 */
/**
 * @template State
 * @typedef {{[Member in keyof State]?: AddressField<State[Member]>}} AddressFields
 */

/** One of a list of values. @template Value @param {string} key @param {Value[]} values @param {(value: Value) => string} write @returns {AddressField<Value>} */
export const choiceField = (key, values, write) => ({ key, write, read: (text) => values.find((value) => write(value) === text.trim().toLowerCase()) });

/** @param {string} key */
export const flagField = (key) => choiceField(key, [false, true], (isOn) => (isOn ? 'yes' : 'no'));

/** A name that the profile lacks is harmless, as it then matches no row or frame. @param {string} key @returns {AddressField<Keyed | undefined>} */
export const nameField = (key) => ({ key, write: (name) => name?.key ?? '', read: (text) => (text ? { key: text } : undefined), isGradual: true });

/** A text from the profile, such as a route, whose letter case matters. @param {string} key @returns {AddressField<string | undefined>} */
export const textField = (key) => ({ key, write: (text) => text ?? '', read: (text) => text || undefined, isGradual: true });

/** @param {string} key @returns {AddressField<Sorting>} */
export const sortingField = (key) => ({
  key,
  write: ({ title, reversed }) => (reversed ? `-${title}` : title),
  read: (text) => ({ title: text.replace(/^-/, ''), reversed: text.startsWith('-') }),
});

/** The fields that the page for one profile and the page for two have in common. @param {string[]} views @param {Metric[]} metrics */
export function commonFields(views, metrics) {
  return {
    view: choiceField('view', views, (view) => view.split(' ')[0].toLowerCase()),
    metric: choiceField('kind', metrics, ({ name }) => name),
    classes: flagField('classes'),
    sorting: sortingField('sort'),
    inverted: flagField('invert'),
    /** @type {AddressField<string>} */
    search: { key: 'search', write: (search) => search, read: (text) => text, isGradual: true },
    found: nameField('find'),
    /** @type {AddressField<Keyed[]>} */
    zoom: { key: 'zoom', write: (names) => names.map(({ key }) => key).join('.'), read: (text) => text.split('.').filter(Boolean).map((key) => ({ key })) },
  };
}

/** @param {string} fragment @param {boolean} replaces the present entry in the history */
function writeFragment(fragment, replaces) {
  try {
    history[replaces ? 'replaceState' : 'pushState'](null, '', location.href.split('#')[0] + (fragment && `#${fragment}`));
  } catch (error) {
    // A page that is shown in another's sandbox may not touch the history, and works without.
    if (!(error instanceof DOMException)) throw error;
  }
}

/**
 * Sets the state from the address and draws it, now and whenever the address changes. After each action of the user the
 * address follows the state, so views change the state without telling this module. It names only what differs from the
 * state as it is given here.
 * @template {object} State
 * @param {State} state @param {AddressFields<State>} fieldsByMember @param {() => void} draw
 */
export function keepInAddress(state, fieldsByMember, draw) {
  const members = /** @type {Record<string, unknown>} */ (state);
  const fields = Object.entries(/** @type {Record<string, AddressField<unknown>>} */ (fieldsByMember)).map(([member, field]) => ({ member, ...field }));
  const spell = () => fields.map(({ member, write }) => write(members[member]));
  const defaults = spell();
  let written = defaults;
  /** @type {string | undefined} the key that keystrokes have been changing in the present entry */
  let typedKey;
  let isKeyHeld = false;

  /** @param {boolean} replaces */
  function save(replaces) {
    written = spell();
    writeFragment(String(new URLSearchParams(fields.flatMap(({ key }, i) => (written[i] === defaults[i] ? [] : [[key, written[i]]])))), replaces);
  }

  function restore() {
    const given = new URLSearchParams(location.hash.slice(1));
    fields.forEach(({ member, key, read }, i) => (members[member] = read(given.get(key) ?? defaults[i]) ?? read(defaults[i])));
    typedKey = undefined;
    save(true);
    draw();
  }

  /** @param {Event} event */
  function follow(event) {
    // Browsers ignore a page that writes its address as often as a held key repeats, so that waits for the release.
    if (isKeyHeld) return;
    const texts = spell();
    const changed = fields.filter((_, i) => texts[i] !== written[i]);
    if (changed.length === 0) return;
    const isPointing = event instanceof MouseEvent && (event.type === 'pointerup' || event.detail > 0);
    const key = !isPointing && changed.every(({ isGradual }) => isGradual) ? changed[0].key : undefined;
    save(key !== undefined && key === typedKey);
    typedKey = key;
  }

  addEventListener('keydown', ({ repeat }) => (isKeyHeld = repeat), { capture: true });
  for (const type of ['keyup', 'pointerdown']) addEventListener(type, () => (isKeyHeld = false), { capture: true });
  for (const type of ['click', 'pointerup', 'keydown', 'keyup', 'input', 'change']) addEventListener(type, follow);
  addEventListener('popstate', restore);
  restore();
}
