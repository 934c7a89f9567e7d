// Round numbers along a scale, all written in one way.
import { range as countUp, ticks as roundNumbers } from 'd3-array';
import { format, precisionFixed } from 'd3-format';
import type { ColorScale } from '../../scene/graph/color-mapping.ts';

export interface Tick {
  value: number;
  label: string;
}

/** Magnitudes outside these powers of ten are written with an exponent. */
const PLAIN_EXPONENTS = [-3, 5];

const powerOfTen = (exponent: number): string =>
  `10${`${exponent}`.replaceAll(/./g, (sign) => '⁰¹²³⁴⁵⁶⁷⁸⁹'[Number(sign)] ?? '⁻')}`;

/** Writes numbers of this magnitude with as many decimals as tell those apart that differ by `step`. */
export function chooseFormat(magnitude: number, step: number): (value: number) => string {
  const [exponent, stepExponent] = [magnitude, step].map((value) => Number(value.toExponential(2).split('e')[1]));
  const isPlain = exponent >= PLAIN_EXPONENTS[0] && (exponent <= PLAIN_EXPONENTS[1] || Math.abs(stepExponent) <= 2);
  const unit = isPlain ? 1 : Number(`1e${exponent}`);
  const fixed = format(`.${precisionFixed(Number((step / unit).toPrecision(1))) || 0}f`);
  return (value) => (isPlain ? fixed(value) : value === 0 ? '0' : `${fixed(value / unit)}×${powerOfTen(exponent)}`);
}

function listLinearTicks(low: number, high: number, count: number): Tick[] {
  const attempts = [count, count + 1, count + 2, count + 4].map((wanted) => roundNumbers(low, high, wanted));
  const values = attempts.find(({ length }) => length >= Math.min(count, 3));
  if (!values) return [...new Set([low, high])].map((value) => ({ value, label: format('.6~g')(value) }));
  const write = chooseFormat(Math.max(...values.map(Math.abs)), values[1] - values[0]);
  return values.map((value) => ({ value, label: write(value) }));
}

/** Powers of ten, or where there are few of them their doubles and fivefolds too. Undefined for a narrow range. */
function listLogTicks(low: number, high: number, count: number): Tick[] | undefined {
  // The ends may be 32-bit floats, and so lie just past the round number that was meant.
  const isInside = (value: number): boolean => value >= low * (1 - 1e-6) && value <= high * (1 + 1e-6);
  const exponents = countUp(Math.floor(Math.log10(low)), Math.log10(high) + 1);
  const decades = exponents.filter((exponent) => isInside(10 ** exponent));
  if (decades.length >= 3) {
    const stride = Math.ceil(decades.length / Math.max(count + 2, 3));
    const shown = decades.filter((exponent) => exponent % stride === 0);
    return shown.map((exponent) => ({ value: 10 ** exponent, label: powerOfTen(exponent) }));
  }
  const isPlain = low >= 10 ** PLAIN_EXPONENTS[0] && high < 10 ** (PLAIN_EXPONENTS[1] + 1);
  const all = exponents.flatMap((exponent) =>
    [1, 2, 5].map((factor) => {
      const value = Number(`${factor}e${exponent}`);
      return { value, label: isPlain ? `${value}` : `${factor}×${powerOfTen(exponent)}` };
    }),
  );
  const inside = all.filter(({ value }) => isInside(value));
  return inside.length >= 3 ? inside : undefined;
}

/** About `count` ticks, which is 2 or more. `specifier` is a number format of the user's own. */
export function listTicks({ range: [low, high], log }: ColorScale, count: number, specifier?: string): Tick[] {
  const slack = (high - low) * 1e-6;
  const ticks = (log && listLogTicks(low, high, count)) || listLinearTicks(low - slack, high + slack, count);
  return specifier ? ticks.map(({ value }) => ({ value, label: format(specifier)(value) })) : ticks;
}
