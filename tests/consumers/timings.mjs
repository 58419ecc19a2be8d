// node timings.mjs FILE: reads it with the trace engine of Chrome's DevTools, and prints the slices of its custom tracks as
// [{group, track, name, ns, parent}].
import { readFileSync } from 'node:fs';
import '@paulirish/trace_engine/analyze-trace.mjs';
import { TraceModel } from '@paulirish/trace_engine/models/trace/trace.js';

const model = TraceModel.Model.createWithAllHandlers();
await model.parse(JSON.parse(readFileSync(process.argv[2], 'utf8')).traceEvents);
const { extensionTrackData: groups, entryToNode } = model.parsedTrace().data.ExtensionTraceData;
console.log(JSON.stringify(groups.flatMap(({ name: group, entriesByTrack }) => Object.entries(entriesByTrack).flatMap(([track, entries]) =>
  entries.map((entry) => ({ group, track, name: entry.name, ns: Math.round(1000 * entry.dur), parent: entryToNode.get(entry)?.parent?.entry.name ?? null }))))));
