import type { Vec3 } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import { workerColor } from '../../common/palette.ts';

export const toHexColor = (color: readonly number[]): string =>
  `#${color
    .slice(0, 3)
    .map((level) =>
      Math.round(level * 255)
        .toString(16)
        .padStart(2, '0'),
    )
    .join('')}`;

export const parseHexColor = (hex: string): Vec3 =>
  [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255) as Vec3;

/** People's colours come from the workers' palette, counted backwards so that the two differ. */
export const peerColor = (peer: number): string => toHexColor(workerColor(-peer));

/** Rounds to about a thousandth of `extent`, however large the value, so that places far from the origin still differ. */
export const rounded = (value: number, extent = value): number =>
  Number(value.toFixed(clamp(3 - Math.floor(Math.log10(Math.abs(extent) || 1)), 0, 100)));

export function bytesText(bytes: number): string {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export const millisecondsText = (ms: number): string => `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
export const percentText = (share: number): string => `${Math.round(share * 100)}%`;
export const capitalised = (word: string): string => word[0].toUpperCase() + word.slice(1);

/** The largest size with the proportions of `shape` that fits into `room`. Without a shape, all of the room. */
export function fitInside(room: [number, number], shape = room): [number, number] {
  const factor = Math.min(room[0] / shape[0], room[1] / shape[1]);
  return shape.map((side) => Math.max(1, Math.round(side * factor))) as [number, number];
}
