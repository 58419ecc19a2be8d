// The locks that were waited for most, each with who held it meanwhile.
import { box, card, remark, span } from './dom.js';
import { asCount, asMany, asShare, asTime } from './text.js';
/** @import { LockData } from './data.js' */
/** @import { Report } from './report.js' */

/** @param {LockData} lock */
function lockRow({ class: name, ns, waiter, waiter_count: waiters, holders }) {
  const wanted = waiter && `, wanted by ${waiter}${waiters > 1 ? ` and ${asMany(waiters - 1, 'more method')}` : ''}`;
  return box('path lock', span('figures', `${asTime(ns)} for ${name}`), wanted,
    ...holders.map((holder) => box('faint', `${asShare(holder.ns, ns)} held by ${holder.text}`)));
}

/** Returns nothing unless a holder is known. @param {Report} report */
export function holderCard({ run: { data: { locks, lock_count: count } } }) {
  return locks.some(({ holders }) => holders.length > 0) && card('Each lock and who held it, over the whole run', ...locks.map(lockRow),
    remark('Holders are sampled. ', count > locks.length && `logprof report --section=locks lists the other ${asCount(count - locks.length)}.`));
}
