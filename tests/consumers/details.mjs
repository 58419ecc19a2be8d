// node details.mjs < VISITS.json: takes {NAME: [PAGE, STEP...]}, and prints {NAME: what Chromium shows after those steps}. The page
// `same` goes on from the visit before.
// A step is a button's name, {row: FULL_NAME}, {thread: NAME}, {from: FRACTION} to drag a range from there to the end, or {allocator: NAME}.
// Under `faults` it lists console messages, uncaught errors, dialogs and requests for anything but the page.
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { launchChromium } from './browser.mjs';

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
page.setDefaultTimeout(20000);
const faults = [];
page.on('console', (message) => faults.push(message.text()));
page.on('pageerror', (error) => faults.push(String(error)));
page.on('dialog', (dialog) => faults.push(dialog.message()) && dialog.dismiss());
page.on('request', (request) => request.isNavigationRequest() || faults.push(request.url()));

async function dragToEnd(from) {
  const { x, y, width } = await page.locator('.plots').boundingBox();
  await page.mouse.move(x + from * width, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + width - 1, y + 30, { steps: 2 });
  await page.mouse.up();
}

async function take(step) {
  if (typeof step === 'string') await page.getByRole('button', { name: step, exact: true }).dispatchEvent('click');
  else if (step.row) await page.locator('tbody').getByTitle(step.row, { exact: true }).dispatchEvent('click');
  else if (step.allocator) await page.locator('.allocators button', { hasText: step.allocator }).click();
  else if (step.thread) await page.getByLabel('Thread').selectOption(await page.locator('option', { hasText: step.thread }).getAttribute('value'));
  else await dragToEnd(step.from);
}

/** It runs in the page. */
function look(body) {
  const all = (selector, within = body) => [...within.querySelectorAll(selector)];
  const text = (selector, within = body) => within.querySelector(selector)?.textContent ?? null;
  return {
    alert: all('[role=alert]').filter((alert) => alert.checkVisibility()).map((alert) => alert.innerText).join(' '),
    hasViews: all('nav').length > 0,
    chosen: text('aside .title'),
    lines: all('.line').map((line) => ({ number: Number(text('.number', line)), self: text('.self', line), total: text('.total', line), code: text('.code', line) })),
    remarks: all('[aria-label=Source] .remark, [aria-label=Lines] .remark, [aria-label^="Who allocated"] .remark').map((remark) => remark.textContent).join(' '),
    allocators: all('.allocators > *').map((row) => `${text('.method', row)}: ${text('.faint', row).split(' · ')[0]}`),
    rows: all('tbody tr').map((row) => [row.cells[0].textContent, row.querySelector('.label').title]),
    images: all('img').length,
  };
}

const seen = { faults };
for (const [name, [file, ...steps]] of Object.entries(JSON.parse(readFileSync(0, 'utf8')))) {
  if (file !== 'same') await page.goto(pathToFileURL(`${file}.html`).href);
  await page.locator('nav, [role=alert]').filter({ visible: true }).first().waitFor();
  for (const step of steps) await take(step);
  seen[name] = await page.locator('body').evaluate(look);
}
console.log(JSON.stringify(seen));
await browser.close();
