// node processes.mjs PAGE.html PID: opens a page of several runs of Crew.cs in Chromium, and prints what it shows of processes and
// pools, also after choosing the pool `loader` and the process PID.
import { pathToFileURL } from 'node:url';
import { launchChromium } from './browser.mjs';

const browser = await launchChromium();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
page.setDefaultTimeout(20000);
const faults = [];
page.on('pageerror', (error) => faults.push(String(error)));
const button = (name) => page.getByRole('button', { name, exact: true }).first();

/** `left` and `right` are the pixels between which a lane's first shape is drawn. */
const lanes = () => page.$$eval('.titles .lane', (titles) => titles.map(({ children: [title, figure], ownerDocument }, i) => {
  const { left, right } = ownerDocument.querySelectorAll('.plots .lane')[i].querySelector('path').getBoundingClientRect();
  return { title: title.textContent, figure: figure.textContent, left, right };
}));

async function wholeFlameGraph() {
  await button('Flame graph').click();
  return (await page.locator('.status .title, .status .figures').allInnerTexts()).join(' ');
}

await page.goto(pathToFileURL(process.argv[2]).href);
const seen = { faults };
await button('Overview').click();
seen.rows = await page.$$eval('.process:has(button)', (rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
await button('Timeline').click();
seen.lanes = await lanes();
await button('loader (3 threads)').click();
seen.opened = await lanes();
seen.ofPool = await wholeFlameGraph();
await page.reload();
seen.reloaded = await wholeFlameGraph();
const choice = page.locator('optgroup[label=Processes] option', { hasText: `pid ${process.argv[3]} ` });
await page.getByLabel('Thread').selectOption(await choice.getAttribute('value'));
seen.ofProcess = await wholeFlameGraph();
console.log(JSON.stringify(seen));
await browser.close();
