// node browsing.mjs VISIT...: searches, chooses rows, resizes and uses the keyboard in VISIT.html, and prints as runVisits() says.
// For the visit `phases`, $PAUSE_AT is the fraction of the run at which it is between its two phases.
import { chooseThread, click, drag, frame, page, press, runVisits, search, showAllRows, status, text, texts, tiles } from './reader.mjs';

const VIEWS = ['Overview', 'Flame graph', 'Methods', 'Timeline', 'Heap'];

const chooseRow = (name) => page.locator('tbody tr', { has: page.locator(`.label[title="${name}"]`) }).click();
const listedNames = () => page.$$eval('tbody .label', (labels) => labels.map(({ title }) => title));
const marked = () => page.$$eval('.frame.match', (frames) => frames.map((each) => each.firstChild?.textContent));

/** Whether an element's middle is what the reader sees at that place, rather than a heading, another pane or nothing. */
const isInSight = (selector) => page.$eval(selector, (target) => {
  const { x, y, width, height } = target.getBoundingClientRect();
  return target.contains(target.ownerDocument.elementFromPoint(x + width / 2, y + height / 2));
});

const chosenRow = async () => ({
  name: await page.locator('[aria-current=true] .label').getAttribute('title'),
  isInSight: await isInSight('[aria-current=true]'),
});

/** Types each name of the table as it is shown, and returns those that are shown unlike their full name, with whether that found them. */
const searchShownNames = () => page.$eval('input', (input) => {
  const labels = () => [...input.ownerDocument.querySelectorAll('tbody .label')];
  const names = labels().map(({ title, childNodes: [name, parameters] }) => ({ title, shown: name.textContent + parameters.textContent }));
  return names.filter(({ title, shown }) => !title.includes(shown)).slice(0, 40).map(({ title, shown }) => {
    input.value = shown;
    input.dispatchEvent(new Event('input'));
    return { shown, isFound: labels().some((label) => label.title === title) };
  });
});

async function stepThroughMatches(seen) {
  await click('Flame graph');
  await click('Allocated objects');
  await search('Phases:Make');
  seen.steps = [];
  for (const key of ['Enter', 'Enter', 'Enter', 'Shift+Enter']) {
    await press(key);
    seen.steps.push(`${await text('.stepper > span')}: ${await text('.status .title')}`);
  }
  await click('Next match');
  seen.steps.push(`${await text('.stepper > span')}: ${await text('.status .title')}`);
  seen.wholeMatches = await text('output');
  await frame('Phases:MakeEarly').click();
  seen.zoomedMatches = await text('output');
  await search('MakeLate');
  seen.outsideZoom = await text('output');
  await search('');
  await click('Reset zoom');
}

async function keepTheChoice(seen) {
  await click('Methods');
  await chooseRow('Phases:MakeLate ()');
  await search('MakeEarly');
  seen.hidden = { listed: await listedNames(), details: await text('aside .title') };
  await search('(no such');
  seen.noDetails = await texts('aside *');
  await search('');
  seen.afterSearch = await text('aside .title');
  await chooseThread('first');
  seen.otherThread = { listed: await listedNames(), details: await text('aside .title') };
  await chooseThread('second');
  await click('Allocated bytes');
  await click('By innermost frame');
  await chooseThread('All threads');
  seen.afterFilters = await chosenRow();

  await click('JIT time');
  await showAllRows();
  const names = await listedNames();
  seen.far = { place: names.length, name: names.at(-1) };
  await chooseRow(names.at(-1));
  await click('Timeline');
  await click('Methods');
  seen.farChosen = await chosenRow();
  seen.shownNames = await searchShownNames();
  await search('');
}

/** Uses each control of each view as the keyboard does. Returns how many there were, and those after which nothing had the focus. */
const useEveryControl = () => page.$eval('#page', (root) => {
  const document = root.ownerDocument;
  const window = document.defaultView;
  const controls = () => [...root.querySelectorAll('button:enabled, tr[tabindex="0"]')].filter((each) => each.checkVisibility());
  const start = window.location.href;
  const count = controls().length;
  const dropping = [];
  for (let i = 0; i < count; i++) {
    const control = controls()[i];
    control.focus();
    control.click();
    if (!root.contains(document.activeElement) || document.activeElement.disabled) dropping.push(control.textContent);
    window.history.replaceState(null, '', start);
    window.dispatchEvent(new window.PopStateEvent('popstate'));
    if (!root.contains(document.activeElement)) dropping.push(`back from ${control.textContent}`);
  }
  return { count, dropping };
});

const measure = () => page.$eval('html', (html) => ({
  overflow: Math.max(...[html, ...html.querySelectorAll('.list, .scroller, aside')].map((each) => each.scrollWidth - each.clientWidth)),
  nameWidths: [...html.querySelectorAll('td.name, .bars button')].map((holder) =>
    holder.getBoundingClientRect().right - holder.querySelector('.label').getBoundingClientRect().left),
}));

async function measureViews(views) {
  const sizes = [];
  for (const width of [640, 800, 1000, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    for (const view of views) {
      await click(view);
      const { overflow, nameWidths } = await measure();
      sizes.push({ width, view, overflow, names: nameWidths.length, narrowest: Math.min(width, ...nameWidths) });
    }
  }
  return sizes;
}

await runVisits({
  async phases(seen) {
    await stepThroughMatches(seen);
    await keepTheChoice(seen);
    await click('Timeline');
    await drag(Number(process.env.PAUSE_AT), 1.01);
    await click('Overview');
    seen.rangeTiles = await tiles();
    seen.rangeCard = await texts('[aria-label="Allocated bytes by class"] .label');
    seen.rangeFindings = await text('[aria-label=Findings]');
    await page.locator('button.narrowing').click();
    seen.tiles = await tiles();
    await chooseThread('first');
    seen.threadTiles = await tiles();
  },

  async leak(seen) {
    await click('Methods');
    await click('By class');
    await chooseRow('Page');
    await click('Find in the flame graph');
    seen.found = { matches: await text('output'), marked: await marked(), status: await status(), isInSight: await isInSight('.frame.current') };
    await press('i');
    seen.inverted = await status();
    await frame('All').click();
    await press('i');
    seen.focusAfterKey = await page.locator('.flame:focus').count();
    await search('Page');
    seen.substring = await text('output');
    await search('');

    await click('Heap');
    await chooseRow('Page');
    await page.locator('.shots button').first().click();
    seen.otherShot = await chosenRow();
    await page.locator('.shots button').last().click();
    await search('Byte');
    seen.heapCards = await texts('aside h2');
    await search('');
    seen.heapCardsAfter = await texts('aside h2');

    seen.sizes = await measureViews(VIEWS);
    await click('Timeline');
    await drag(0, 0.99);
    await click('Flame graph');
    await search('Page');
    await page.locator('.frame').nth(1).click();
    seen.focus = [];
    for (const view of VIEWS) {
      await click(view);
      seen.focus.push(await useEveryControl());
    }
  },

  async diff(seen) {
    seen.sizes = await measureViews(['Flame graph', 'Methods']);
    seen.focus = [await useEveryControl()];
  },
});
