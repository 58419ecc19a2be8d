// node page.mjs VISIT...: uses VISIT.html in Chromium as a reader would, and prints {VISIT: {WHAT: the text shown}}.
// Under `faults` it lists console messages, uncaught errors, dialogs and requests for anything but the page.
// For the visit `phases`, $PAUSE_AT is the fraction of the run at which it is between its two phases.
import { pathToFileURL } from 'node:url';
import { launchChromium } from './browser.mjs';

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme: 'light', offline: true });
page.setDefaultTimeout(20000);

const text = async (selector) => (await page.locator(selector).first().innerText()).replace(/\s+/g, ' ').trim();
const texts = (selector) => page.locator(selector).allTextContents();
const click = (name) => page.getByRole('button', { name, exact: true }).click();
const search = (query) => page.getByRole('searchbox').fill(query);
const frame = (name) => page.locator('.frame', { hasText: name }).first();
const frameNames = () => page.$$eval('.frame', (frames) => frames.map((each) => each.firstChild?.textContent).filter(Boolean));
const status = async () => `${await text('.status .title')}: ${await text('.status .figures')}`;
const bars = (title) => page.$$eval(`[aria-label="${title}"] .bars button`,
  (rows) => rows.map((row) => `${row.querySelector('.label').title}: ${row.querySelector('.figure').textContent}`));
const tiles = () => page.$$eval('.tile', (all) => Object.fromEntries(all.map(({ children: [label, figure, detail] }) =>
  [label.textContent, `${figure.textContent}, ${detail.textContent}`])));
const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');

/** Each row as its figures and then its full name. */
const table = () => page.$$eval('tbody tr', (rows) => rows.map((row) =>
  [...row.cells].map((cell) => cell.querySelector('.label')?.title ?? (cell.querySelector('.figure') ?? cell).textContent)));

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

async function chooseThread(name) {
  const value = await page.locator('option', { hasText: name }).first().getAttribute('value');
  await page.getByLabel('Thread').selectOption(value);
}

async function drag(from, to) {
  const { x, y, width } = await page.locator('.plots').boundingBox();
  await page.mouse.move(x + from * width, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 30, { steps: 3 });
  await page.mouse.up();
}

async function useFlameGraph(seen) {
  await click('Flame graph');
  await click('Allocated objects');
  seen.root = await status();
  await frame('Phases:MakeLate').hover();
  seen.tooltip = await text('#tooltip');
  await frame('Phases:MakeLate').click();
  seen.zoomed = await status();
  seen.zoomedFrames = await frameNames();
  seen.zoomedWidth = (await frame('Phases:MakeLate').boundingBox()).width / (await frame('All').boundingBox()).width;
  await click('Reset zoom');
  await search('makeEARLY');
  seen.matches = await text('output');
  seen.marked = await page.$$eval('.frame.match', (frames) => frames.map((each) => each.firstChild.textContent));
  await search('(no such');
  seen.noMatches = await text('output');
  await search('');
  await click('Invert');
  await frame(/^Late/).click();
  seen.inverted = await status();
  await press('ArrowDown');
  seen.firstCaller = await status();
  await press('Escape', 'i');
  await chooseThread('first');
  seen.threadRoot = await status();
  seen.threadFrames = await frameNames();
  await chooseThread('All threads');
}

async function useRange(seen) {
  await click('Timeline');
  seen.lanes = await page.$$eval('.titles .lane', (lanes) => Object.fromEntries(lanes.map(({ children }) => [...children].map((each) => each.textContent))));
  await drag(Number(process.env.PAUSE_AT), 1.01);
  seen.range = await text('button.narrowing');
  await click('Flame graph');
  seen.rangeRoot = await status();
  await click('Methods');
  await click('By class');
  seen.rangeClasses = await table();
  await click('Call time');
  seen.rangeCalls = await table();
  await page.locator('button.narrowing').click();
}

const visits = {
  async phases(seen) {
    seen.tiles = await tiles();
    seen.alerts = await texts('[role=alert]');
    await useFlameGraph(seen);
    await useRange(seen);
    seen.calls = await table();
    await click('Calls');
    seen.byCalls = await table();
    await click('Calls');
    seen.byCallsReversed = await table();
    await search('Slow:.cctor');
    await page.locator('tbody tr').click();
    seen.callees = await bars('Callees');
    await page.locator('[aria-label=Callees] button').click();
    seen.callers = await bars('Callers');

    await page.reload();
    await page.waitForSelector('main');
    await press('3', '/');
    await page.keyboard.type('Phases:Make');
    await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'ArrowDown');
    seen.keyedRow = await text('aside .title');
    await press('4');
    await page.locator('.plots').focus();
    await press('ArrowRight', 'ArrowRight', 'Shift+ArrowRight');
    seen.keyedRange = await text('button.narrowing');
    await press('1');
    seen.keyedTiles = await tiles();

    seen.backgrounds = [await background()];
    await page.emulateMedia({ colorScheme: 'dark' });
    seen.backgrounds.push(await background());
    await click('Switch between light and dark');
    seen.backgrounds.push(await background());
  },

  async leak(seen) {
    seen.finding = await text('.finding');
    await page.locator('.finding').first().click();
    seen.shots = await page.locator('.shots button').count();
    seen.grown = await texts('[aria-label^="What grew"] .path:first-of-type li');
    await page.locator('tbody tr', { has: page.locator('[title=Page]') }).click();
    seen.kept = await text('[aria-label="What keeps Page alive"] .figures');
    seen.path = await texts('[aria-label="What keeps Page alive"] .path:first-of-type li');
    seen.last = await table();
    await page.locator('.shots button').nth(1).click();
    seen.second = await table();
  },

  async recursion(seen) {
    await click('Methods');
    seen.methods = await table();
  },

  async crowded(seen) {
    seen.notes = await text('.notes');
    seen.tiles = await tiles();
    await click('Methods');
    seen.methods = await table();
  },

  async after(seen) {
    await click('Methods');
    await click('CPU time');
    seen.withNative = await table();
    await click('Hide native frames');
    seen.managed = await table();
  },

  async deadlock(seen) {
    seen.alert = await text('[role=alert]');
    seen.findings = await texts('.finding.alarming');
  },

  async filtered(seen) {
    seen.scope = await text('[aria-label=Findings] .remark');
    seen.notes = await text('.notes');
    await click('Flame graph');
    seen.root = await status();
  },

  async bare(seen) {
    for (const view of ['Timeline', 'Methods', 'Flame graph']) await click(view);
    seen.flame = await text('.flame');
  },

  async names(seen) {
    seen.title = await page.title();
    seen.leaders = await bars('Allocated bytes by class');
    await click('Flame graph');
    seen.frames = await frameNames();
    await search('<!--');
    seen.matches = await text('output');
    await frame('class').click();
    await click('Callers and callees');
    seen.table = await table();
    seen.callers = await bars('Callers');
    await click('Timeline');
    seen.threads = await texts('.titles button');
    seen.planted = await page.locator('img, body > script:not(#data, [type=module])').count();
  },

  async namesFound(seen) {
    seen.methods = await texts('.finding strong');
    seen.planted = await page.locator('img').count();
  },

  async ailing(seen) {
    const findings = () => texts('.finding > :first-child');
    seen.findings = await findings();
    seen.scope = await text('[aria-label=Findings] .remark');
    await chooseThread('hot');
    seen.ofThread = await findings();
    await page.locator('.finding', { hasText: 'Ailments:Book' }).click();
    seen.evidence = await texts('tbody tr[aria-current=true] .label');
  },

  async namesDiff(seen) {
    seen.frames = await frameNames();
  },

  async diff(seen) {
    const colour = (name) => frame(name).evaluate((each) => each.style.getPropertyValue('--colour'));
    seen.whole = await text('.verdict');
    seen.colours = [await colour('Regression:Parse'), await colour('Regression:Render')];
    await frame('Regression:Parse').click();
    seen.parse = await status();
    await click('Widths before');
    await search('Token');
    seen.matchesBefore = await text('output');
    await search('');
    await click('Reset zoom');
    await click('CPU time');
    await frame('Regression:Render').click();
    seen.render = await status();
    await click('Methods');
    seen.methods = await table();
    await click('Allocated objects');
    await click('By class');
    seen.classes = await table();
  },
};

const results = { faults: [] };
let address;
page.on('console', (message) => results.faults.push(`console: ${message.text()}`));
page.on('pageerror', (error) => results.faults.push(`error: ${error.stack}`));
page.on('dialog', (dialog) => results.faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
page.on('request', (request) => request.url() === address || results.faults.push(`request: ${request.url()}`));
for (const name of process.argv.slice(2)) {
  try {
    address = pathToFileURL(`${name}.html`).href;
    await page.goto(address);
    await page.waitForSelector('main');
    await visits[name]((results[name] = {}));
  } catch (error) {
    results.faults.push(`${name}: ${error.stack}`);
  }
}
await browser.close();
console.log(JSON.stringify(results));
