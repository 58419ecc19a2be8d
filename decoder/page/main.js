// Opens the page.
import { unpack } from './data.js';
import { showDiff } from './diff.js';
import { box, byId, fill } from './dom.js';
import { takeShortcut } from './frame.js';
import { showReport } from './report.js';

/** Brings back the notice of damage that page.html starts with, if the data fails its checksum or is absent. */
async function readData() {
  try {
    return await unpack(byId('data').textContent ?? '');
  } catch (error) {
    if (!('DecompressionStream' in globalThis)) throw error;
    document.getElementById('script-is-whole')?.remove();
    return undefined;
  }
}

try {
  const data = await readData();
  // This comes first, so that the address, which listens too, sees what a key has changed.
  addEventListener('keydown', takeShortcut);
  if (data && 'compared' in data) showDiff(data);
  else if (data) showReport(data);
} catch (error) {
  fill(byId('page'), [box('empty', `This page cannot be shown. The browser may be older than 2024. ${error}`)]);
  throw error;
}
