const whole = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const precise = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** Whole from 100 up, and three digits below. */
export function formatNumber(value: number): string {
  return (Math.abs(value) >= 100 ? whole : precise).format(value);
}

/** Such as 1.25M, where there is little room. */
export function formatCompact(value: number): string {
  return compact.format(Math.abs(value) >= 10 ? Math.round(value) : Math.round(value * 10) / 10);
}

export function counted(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Rounded down, so that nothing short of certain reads as 100%. */
export function formatShare(share: number): string {
  return `${Math.floor(share * 100 + 1e-6)}%`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 100) return `${Math.round(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function formatTime(iso: string): string {
  return `${iso.slice(0, 16).replace("T", " ")} UTC`;
}
