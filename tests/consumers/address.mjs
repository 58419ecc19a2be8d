// node address.mjs chromium|firefox REPORT.html DIFF.html: moves through a page of Phases.cs and back again, and prints what it shows.
// `steps` has the page after each action; `back`, `forward` and `linked` have it when the same step is reached in those ways.
import { pathToFileURL } from 'node:url';
import { launchByPuppeteer } from './browser.mjs';

const browser = await launchByPuppeteer(process.argv[2]);
const [report, diff] = process.argv.slice(3).map((path) => pathToFileURL(path).href);
const faults = [];
const page = await browser.newPage();
page.on('pageerror', (error) => faults.push(String(error)));
await page.setViewport({ width: 1280, height: 800 });

/** All that the state decides, as the reader sees it. */
const look = () => page.$eval('#page', (root) => {
  const texts = (selector) => [...root.querySelectorAll(selector)].map((each) => each.textContent);
  return {
    pressed: texts('[aria-pressed=true]'),
    zoom: texts('.frame.above'),
    frames: texts('.frame'),
    search: root.querySelector('input')?.value,
    matches: texts('output').join(''),
    range: texts('button.narrowing').join(''),
    thread: texts('option:checked').join(''),
    rows: texts('tbody tr'),
    chosen: texts('aside .title').join(''),
  };
});

async function find(selector, text) {
  const found = await page.$$(selector);
  const texts = await page.$$eval(selector, (all) => all.map((each) => each.textContent));
  return found[texts.findIndex((each) => each.startsWith(text))] ?? Promise.reject(new Error(`there is no ${selector} "${text}"`));
}
const click = async (text, selector = 'button') => (await find(selector, text)).click();

/** Returns once the page has drawn the entry. Its listener was added first, so it runs first. */
const go = (steps) => page.$eval('html', ({ ownerDocument: { defaultView: window } }, delta) => new Promise((arrive) => {
  window.addEventListener('popstate', () => arrive(), { once: true });
  window.history.go(delta);
}), steps);

async function open(address) {
  await page.goto('about:blank');
  await page.goto(address);
  await page.waitForSelector('main');
}

async function dragToTheEnd() {
  const { x, y, width } = await (await page.$('.plots')).boundingBox();
  await page.mouse.move(x + width / 20, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + width - 1, y + 30, { steps: 2 });
  await page.mouse.up();
}

async function travel(address, actions) {
  await open(address);
  const seen = { steps: {}, back: {}, forward: {}, linked: {} };
  const links = {};
  for (const [name, act] of Object.entries({ start() {}, ...actions })) {
    await act();
    seen.steps[name] = await look();
    links[name] = await page.evaluate('location.href');
  }
  const names = Object.keys(seen.steps);
  for (const name of names.toReversed().slice(1)) seen.back[name] = await go(-1).then(look);
  for (const name of names.slice(1)) seen.forward[name] = await go(1).then(look);
  await page.reload();
  await page.waitForSelector('main');
  seen.reloaded = await look();
  for (const name of ['zoom', names.at(-1)]) seen.linked[name] = await open(links[name]).then(look);
  return seen;
}

const seen = {
  report: await travel(report, {
    view: () => click('Flame graph'),
    kind: () => click('Allocated objects'),
    range: dragToTheEnd,
    thread: async () => page.select('select', await (await find('option', 'second')).evaluate(({ value }) => value)),
    inversion: () => click('Invert'),
    search: () => page.type('input', 'late'),
    zoom: () => click('Phases:MakeLate', '.frame'),
    table: () => click('Methods'),
    classes: () => click('By class'),
    find: () => click('Find in the flame graph'),
  }),
  diff: await travel(diff, {
    kind: () => click('Allocated objects'),
    zoom: () => click('Phases:MakeLate', '.frame'),
    widths: () => click('Widths before'),
  }),
};
await open(`${report}#view=nothing&kind=%&zoom=..x&range=9ms-1ms&thread=-7&shot=99&row=<b>&sort=-&other`);
seen.nonsense = await look();
await open(`${report}#view=Methods&kind=alloc-count&search=Phases.MakeEarly`);
seen.typed = await look();
await browser.close();
console.log(JSON.stringify({ faults, ...seen }));
