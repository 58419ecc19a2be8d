// node speedscope.mjs FILE: reads it with speedscope's own importer, and prints
// [{name, total, frames: {NAME: {self, total}}}], a row for each profile.
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import vm from 'node:vm';

const release = path.join(path.dirname(createRequire(import.meta.url).resolve('speedscope/package.json')), 'dist/release');
const bundle = (name) => readFileSync(path.join(release, readdirSync(release).find((file) => file.startsWith(name) && file.endsWith('.js'))), 'utf8');

// The importer is a bundle that needs the main one, which must not start its user interface.
const context = vm.createContext({ console: { ...console, log() {}, warn: console.error }, TextDecoder, TextEncoder });
context.window = context.self = context;
vm.runInContext(bundle('speedscope.').replace('[0,"K5F6"]', '[]'), context);
const importing = bundle('import.');
vm.runInContext(importing, context);
const lastModule = [...importing.matchAll(/"(\w+)":\[function\(/g)].at(-1)[1];

const file = process.argv[2];
const group = await context.parcelRequire(lastModule).importProfileGroupFromText(path.basename(file), readFileSync(file, 'utf8'));
console.log(JSON.stringify(group.profiles.map((profile) => {
  const frames = {};
  profile.forEachFrame((frame) => {
    frames[frame.name] = { self: frame.getSelfWeight(), total: frame.getTotalWeight() };
  });
  return { name: profile.getName(), total: profile.getTotalNonIdleWeight(), frames };
})));
