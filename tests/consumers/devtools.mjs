// node devtools.mjs FILE: reads it with the trace engine of Chrome's DevTools, and prints
// [{pid, thread, cat, name, count, startNs, ns, selfNs, longestNs, parents}], a row for each name on each track.
import { readFileSync } from 'node:fs';
import '@paulirish/trace_engine/analyze-trace.mjs';
import { TraceModel } from '@paulirish/trace_engine/models/trace/trace.js';

const model = TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(process.argv[2], 'utf8')).traceEvents);

const rows = new Map();
for (const [pid, { threads }] of model.parsedTrace().data.Renderer.processes) {
  for (const [tid, thread] of threads) {
    for (const pending = [...(thread.tree?.roots ?? [])]; pending.length > 0;) {
      const node = pending.pop();
      const { cat, name, ts, dur = 0 } = node.entry;
      const key = JSON.stringify([pid, tid, cat, name]);
      const row = rows.get(key) ??
        { pid, thread: thread.name, cat, name, count: 0, startNs: Infinity, ns: 0, selfNs: 0, longestNs: 0, parents: [] };
      const parent = node.parent?.entry.name ?? null;
      row.count++;
      row.ns += Math.round(1000 * dur);
      row.startNs = Math.min(row.startNs, Math.round(1000 * ts));
      row.longestNs = Math.max(row.longestNs, Math.round(1000 * dur));
      row.selfNs += Math.round(1000 * node.selfTime);
      if (!row.parents.includes(parent)) row.parents.push(parent);
      rows.set(key, row);
      for (const child of node.children) pending.push(child);
    }
  }
}
console.log(JSON.stringify([...rows.values()]));
