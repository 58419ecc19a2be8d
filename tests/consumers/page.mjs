// node page.mjs VISIT...: reads the figures of VISIT.html in Chromium, and prints them as runVisits() says.
// For the visit `phases`, $PAUSE_AT is the fraction of the run at which it is between its two phases.
import { bars, chooseThread, click, drag, frame, frameNames, page, press, runVisits, search, showAllRows, status, table, text, texts, tiles } from './reader.mjs';

const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');

/** Each row of the table as its name, its figures, its count if it has one, and what it was doing. */
const programTable = () => page.$$eval('tbody tr', (rows) => rows.map((row) => ({
  name: row.querySelector('.label').title,
  self: row.querySelector('.figure').textContent,
  total: row.querySelectorAll('.figure')[1].textContent,
  count: row.querySelector('td:not([class])')?.textContent,
  doing: row.querySelector('.doing')?.textContent,
})));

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
  await click('By innermost frame');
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

    await page.goto(page.url().split('#')[0]);
    await page.waitForSelector('.tiles');
    await press('3', '/');
    await page.keyboard.type('Phases:Make');
    await press(...Array(8).fill('Tab'), 'ArrowDown');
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
    seen.program = await programTable();
    await click('By innermost frame');
    seen.methods = await table();
  },

  async owners(seen) {
    seen.card = await bars("Exceptions by the program's method");
    await page.locator('.bars button', { hasText: 'Orders:Export' }).click();
    seen.chosen = await text('aside .title');
    seen.doing = await bars('What it was doing');
    seen.program = await programTable();
    await click('By class');
    seen.ofClass = await bars("The program's methods");
    await click('By innermost frame');
    seen.innermost = await table();
    await click("By the program's method");
    await search('FormatException');
    seen.byDoing = await texts('tbody .doing');
    await search('Api:FailAfter [');
    await click('Show 1 matching method of libraries');
    seen.callersOfAsync = await bars('Callers');
  },

  async compiler(seen) {
    await click('Methods');
    for (const kind of ['Allocated bytes', 'CPU time']) {
      await click(kind);
      await showAllRows();
      seen[kind] = await programTable();
    }
    await click('Hide native frames');
    await showAllRows();
    seen.managed = await programTable();
  },

  async crowded(seen) {
    seen.notes = await text('.notes');
    seen.tiles = await tiles();
    await click('Methods');
    seen.program = await programTable();
    await click('By innermost frame');
    seen.methods = await table();
  },

  async after(seen) {
    await click('Methods');
    await click('CPU time');
    await click('By innermost frame');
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

await runVisits(visits);
