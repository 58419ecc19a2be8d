// node kinds.mjs PAGE.html: opens the page in Chromium, and prints {faults, first, kinds}. `first` is the kind that is chosen at
// the start, and `kinds` has, for the label of each kind, the names in its flame graph and the heading over its table's names.
import { pathToFileURL } from 'node:url';
import { launchChromium } from './browser.mjs';

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
page.setDefaultTimeout(20000);
const faults = [];
page.on('pageerror', (error) => faults.push(String(error)));
const click = (name) => page.getByRole('button', { name, exact: true }).click();
const kindButtons = page.getByRole('group', { name: 'Kind' }).getByRole('button');

await page.goto(pathToFileURL(process.argv[2]).href);
await click('Flame graph');
const first = await kindButtons.and(page.locator('[aria-pressed=true]')).innerText();
const kinds = {};
for (const label of await kindButtons.allTextContents()) {
  await click('Flame graph');
  await click(label);
  const frames = await page.$$eval('.frame', (all) => all.map((frame) => frame.firstChild?.textContent).filter(Boolean));
  await click('Methods');
  kinds[label] = { frames, heading: await page.locator('th.name').textContent() };
}
console.log(JSON.stringify({ faults, first, kinds }));
await browser.close();
