export const range = (length: number) => Array.from({ length }, (_, i) => i);
export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]) => sum(values) / values.length;
export const largest = (values: number[]) => Math.max(...values.map((v) => Math.abs(v) || 0));

/** The sample's, as in the core. */
export function variance(values: number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

export function fixed(value: number, digits = 2): string {
  return Number(value.toFixed(digits)).toFixed(digits).replace("-", "−");
}

export function signed(value: number, digits = 2): string {
  return (Number(value.toFixed(digits)) > 0 ? "+" : "") + fixed(value, digits);
}

export function percent(share: number): string {
  if (share < 1e-5) return "<0.001%";
  return share > 0.995 ? ">99%" : `${Number((100 * share).toPrecision(2))}%`;
}
