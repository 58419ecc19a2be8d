// node requests.mjs NAME...: uses pages of Kiosk.cs in Chromium; see runVisits().
import { click, frameNames, page, press, runVisits, search, table, text, texts } from './reader.mjs';

const rows = (label) => page.locator(`[aria-label="${label}"] tbody tr`);
const routeNames = () => texts('.routes tbody .name');
const shownTrace = () => text('.trace-id');
const chosenRoute = () => text('.routes [aria-current=true] .name');

/** `left` and `right` are in percent of the request. */
const steps = () => page.$$eval('.steps .step', (all) => all.map((step) => {
  const [track, bar] = ['.track', '.track > *'].map((selector) => step.querySelector(selector).getBoundingClientRect());
  const [left, right] = [bar.left, bar.right].map((x) => (100 * (x - track.left)) / track.width);
  return { name: step.querySelector('.label').textContent, indent: parseInt(step.firstChild.style.paddingLeft), left, right };
}));

async function useRequests(seen) {
  await page.locator('.bars button', { hasText: 'order' }).first().click();
  seen.routes = await routeNames();
  seen.count = await text('.routes [aria-current=true] td:nth-child(2)');
  seen.binned = await page.$$eval('.bin', (bins) => bins.reduce((sum, bin) => sum + parseInt(bin.ariaLabel.split(': ')[1]), 0));
  seen.steps = await steps();
  seen.slowest = await shownTrace();

  await rows('Slowest and typical requests').first().focus();
  await press('ArrowDown');
  seen.second = await shownTrace();
  await page.reload();
  seen.reloaded = await shownTrace();
  await rows('Routes').first().focus();
  await press('ArrowDown');
  seen.nextRoute = await chosenRoute();
  await page.goBack();
  seen.back = [await chosenRoute(), await shownTrace()];

  await click('Allocated bytes');
  await click('Methods');
  await click('Allocated objects');
  await click('By class');
  await page.reload();
  await page.waitForSelector('tbody tr');
  seen.classesOfRoute = await table();
  await page.getByLabel('Route', { exact: true }).selectOption({ index: 0 });
  seen.classesOfAll = await table();

  await click('Requests');
  await search('CAFÉ');
  seen.found = await routeNames();
  await search('');
  await page.setViewportSize({ width: 480, height: 800 });
  seen.overflow = await page.$$eval('html, .scroller', (all) => Math.max(...all.map((each) => each.scrollWidth - each.clientWidth)));
  await page.setViewportSize({ width: 1280, height: 800 });
}

await runVisits({
  served: useRequests,
  async starved(seen) {
    await page.locator('.finding', { hasText: 'thread pool starves' }).click();
    seen.lanes = Object.fromEntries(await page.$$eval('.titles .lane', (lanes) => lanes.map(({ children: [title, figure] }) => [title.textContent, figure.textContent])));
  },
  async locked(seen) {
    seen.holders = await text('.lock');
  },
  async compared(seen) {
    await click('Allocated objects');
    seen.basis = await text('.card .remark');
    seen.frames = await frameNames();
    await click('Methods');
    await click('By class');
    seen.classes = await table();
    await click('Requests');
    await page.reload();
    seen.route = await text('tbody .name');
    seen.median = await text('tbody td');
  },
});
