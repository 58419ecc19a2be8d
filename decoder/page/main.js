// Opens the page.
import { unpack } from './data.js';
import { showDiff } from './diff.js';
import { box, byId, fill } from './dom.js';
import { takeShortcut } from './frame.js';
import { showReport } from './report.js';

try {
  const data = await unpack(byId('data').textContent ?? '');
  // This comes first, so that the address, which listens too, sees what a key has changed.
  addEventListener('keydown', takeShortcut);
  if ('compared' in data) showDiff(data);
  else showReport(data);
} catch (error) {
  fill(byId('page'), [box('empty', `This page cannot be shown. The file may be damaged, or the browser older than 2024. ${error}`)]);
  throw error;
}
