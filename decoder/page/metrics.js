// The metrics that a profile can be weighed by, which the page's controls call kinds. They come from analyses/topic_table.h.
import { asMeasure } from './text.js';
/** @import { MetricData } from './data.js' */

/** @typedef {MetricData & {format: (amount: number) => string}} Metric */

/** @param {MetricData[]} metrics @returns {Metric[]} */
export const withFormats = (metrics) => metrics.map((metric) => ({ ...metric, format: asMeasure[metric.measure] }));
