// What surrounds every view: the heading, the tabs, warnings, and the keys that work everywhere.
import { box, button, byId, choice, element, hideTooltip, refill, span } from './dom.js';
/** @import { ProfileData } from './data.js' */
/** @import { Child } from './dom.js' */

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}

/** Each distinct label of the logs, as KEY=VALUE. @param {ProfileData} profile */
export function labelTexts({ logs }) {
  return [...new Set(logs.flatMap(({ labels }) => Object.entries(labels).map(([key, value]) => `${key}=${value}`)))];
}

/** Sentences on what the figures leave out. @param {ProfileData} profile */
export function caveats({ notes, filtered, merged_share: merged, logs }) {
  return [
    ...notes,
    ...(filtered ? ['Filters were given when this page was written, so it holds only a part of the log.'] : []),
    ...(logs.length > 1 ? [`The ${logs.length} logs are added up.`] : []),
    ...(merged > 0 ? [`To keep the page small, branches of at most ${(100 * merged).toPrecision(2)}% of their kind keep only their innermost frame and the program's, under [merged frames]. ` +
      'Self figures and those by kind, class and thread are unchanged, but the total of a method within such branches is too small.'] : []),
  ];
}

/**
 * @param {{title: string, subtitle: string, problems: string[], views: string[], view: string, open: (view: string) => void}} heading
 * @param {Child[]} content
 */
export function showFrame({ title, subtitle, problems, views, view, open }, content) {
  const tabs = choice('View', views.map((name) => /** @type {[string, string]} */ ([name, name])), view, open);
  [...tabs.children].forEach((tab, i) => {
    tab.ariaKeyShortcuts = String(i + 1);
    tab.setAttribute('title', `Key ${i + 1}`);
  });
  document.title = `${title} · logprof`;
  hideTooltip();
  refill(byId('page'), [
    element('header', {},
      span('logo', 'logprof'),
      box('subject', element('h1', { title }, title), box('faint', subtitle)),
      element('nav', {}, tabs),
      button('◐', switchTheme, { 'aria-label': 'Switch between light and dark', title: 'Light or dark' })),
    problems.length > 0 && element('div', { class: 'problems', role: 'alert' },
      element('strong', {}, 'Some data is missing'), ...problems.map((problem) => box('', problem))),
    element('main', {}, ...content),
  ]);
}

/** @param {KeyboardEvent} event */
export function takeShortcut(event) {
  const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const target = document.querySelector(event.key === '/' ? 'input[type=search]' : `[aria-keyshortcuts="${CSS.escape(event.key)}"]`);
  if (!(target instanceof HTMLElement)) return;
  event.preventDefault();
  // A key for a panel's button leaves the focus where it is in that panel, so that the arrows go on working.
  if (event.key === '/' || !target.closest('.panel')?.contains(document.activeElement)) target.focus();
  target.click();
}
