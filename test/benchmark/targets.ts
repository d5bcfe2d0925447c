export const count = (value) => Math.round(value).toLocaleString("en");
export const percent = (share) => `${(share * 100).toFixed(1)}%`;
export const perSecond = (rate) => `${rate.toFixed(rate < 10 ? 2 : 1)} records/s`;

const comparison = (words, compare) => (target, measured, format, unit) => ({
  target: `${words} ${format(target)} ${unit}`,
  measured: format(measured),
  isMet: compare(measured, target),
});

export const atLeast = comparison("at least", (measured, target) => measured >= target);
export const atMost = comparison("at most", (measured, target) => measured <= target);
export const under = comparison("under", (measured, target) => measured < target);
export const holds = (isMet, target) => ({ target, measured: isMet ? "yes" : "no", isMet });
