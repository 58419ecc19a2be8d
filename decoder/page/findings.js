// The findings that the decoder made, each as a button that leads to its evidence.
import { card, element, remark, span } from './dom.js';
import { showRow } from './methods.js';
/** @import { FindingData } from './data.js' */
/** @import { Report, ReportState } from './report.js' */

/**
 * Findings are of the whole run, so their evidence is too.
 * @param {Report} report @param {FindingData} finding @returns {Partial<ReportState>}
 */
function evidenceFor({ run }, finding) {
  const wholeRun = { range: undefined, thread: undefined, route: undefined, search: '', zoom: [] };
  if (finding.section === 'heapshots') return { ...wholeRun, view: 'Heap', shot: run.data.shots.length - 1 };
  if (finding.section === 'requests' && run.data.routes.length > 0) return { ...wholeRun, view: 'Requests', routeRow: finding.route ?? undefined, request: undefined };
  const metric = run.metrics.find(({ name }) => name === finding.metric);
  if (!metric) return { ...wholeRun, view: 'Timeline' };
  const chosen = run.stacks.names.find(({ id, assembly, isClass }) => !isClass && id === finding.method && assembly === finding.assembly);
  return { ...wholeRun, view: 'Methods', metric, chosen, classes: false, bySelf: false, ...(chosen && showRow(chosen)) };
}

/** The sentence, with its method in bold. @param {FindingData} finding */
function sentenceOf({ text, name_in_text: name }) {
  const at = name ? text.indexOf(name) : -1;
  return name && at >= 0 ? [text.slice(0, at), element('strong', {}, name), text.slice(at + name.length)] : [text];
}

/** Only the page has the paths of heap shots, so only it can say what holds the growth. @param {Report} report @param {FindingData} finding */
function holderOf({ run }, { problem }) {
  const root = problem === 'heap-growth' && run.data.shots.at(-1)?.grown?.first[0]?.words[0];
  return root ? [' Most of that is under ', element('strong', {}, root), '.'] : [];
}

/** @param {Report} report */
export function findingsCard(report) {
  const { findings, filtered } = report.run.data;
  const buttons = findings.map((finding, i) => element('button',
    { class: finding.remark ? 'finding' : 'finding alarming', 'data-key': `finding ${i}`, click: () => report.update(evidenceFor(report, finding)) },
    span('', ...sentenceOf(finding)), ...holderOf(report, finding), ' ', span('faint', finding.cure)));
  const scope = filtered ? 'what the filters kept when this page was written' : 'the whole run';
  return card('Findings', ...buttons,
    remark(findings.length > 0 ? `Worst first. They are of ${scope}, whichever range or thread is chosen.` : `Nothing stands out in ${scope}.`));
}
