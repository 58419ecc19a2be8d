// A tab of Chromium, and what a reader of the HTML page does and sees in it.
import { pathToFileURL } from 'node:url';
import { launchChromium } from './browser.mjs';

const browser = await launchChromium();
export const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, colorScheme: 'light', offline: true });
page.setDefaultTimeout(20000);

export const text = async (selector) => (await page.locator(selector).first().innerText()).replace(/\s+/g, ' ').trim();
export const texts = (selector) => page.locator(selector).allTextContents();
export const click = (name) => page.getByRole('button', { name, exact: true }).click();
export const search = (query) => page.getByRole('searchbox').fill(query);
export const frame = (name) => page.locator('.frame', { hasText: name }).first();
export const frameNames = () => page.$$eval('.frame', (frames) => frames.map((each) => each.firstChild?.textContent).filter(Boolean));
export const status = async () => `${await text('.status .title')}: ${await text('.status .figures')}`;
export const bars = (title) => page.$$eval(`[aria-label="${title}"] .bars button`,
  (rows) => rows.map((row) => `${row.querySelector('.label').title}: ${row.querySelector('.figure').textContent}`));
export const tiles = () => page.$$eval('.tile', (all) => Object.fromEntries(all.map(({ children: [label, figure, detail] }) =>
  [label.textContent, `${figure.textContent}, ${detail.textContent}`])));

/** Each row as its figures and then its full name. */
export const table = () => page.$$eval('tbody tr', (rows) => rows.map((row) =>
  [...row.cells].map((cell) => cell.querySelector('.label')?.title ?? (cell.querySelector('.figure') ?? cell).textContent)));

export async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function showAllRows() {
  while (await page.locator('.more').count() > 0) await page.locator('.more').click();
}

export async function chooseThread(name) {
  const value = await page.locator('option', { hasText: name }).first().getAttribute('value');
  await page.getByLabel('Thread').selectOption(value);
}

export async function drag(from, to) {
  const { x, y, width } = await page.locator('.plots').boundingBox();
  await page.mouse.move(x + from * width, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + 30, { steps: 3 });
  await page.mouse.up();
}

/**
 * For each NAME on the command line, opens NAME.html and calls that visit. Prints {NAME: {WHAT: the text shown}}. Under `faults` it
 * lists console messages, uncaught errors, dialogs and requests for anything but the page.
 */
export async function runVisits(visits) {
  const results = { faults: [] };
  let address;
  page.on('console', (message) => results.faults.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => results.faults.push(`error: ${error.stack}`));
  page.on('dialog', (dialog) => results.faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.url().split('#')[0] === address || results.faults.push(`request: ${request.url()}`));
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
}
