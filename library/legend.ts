// The key to a picture's colour maps, drawn over its bottom right corner.
import { createRequire } from 'node:module';
import type { Rect } from '../common/geometry.ts';
import { colorTable } from '../scene/graph/colormaps.ts';
import type { Assets, SceneGraph } from '../scene/graph/index.ts';
import { scalarOf, type Scalar } from '../scene/graph/items.ts';
import { assetsOf, referenceSources } from '../scene/graph/sources.ts';
import { shownNodes } from '../scene/graph/walk.ts';

/** RGBA with straight alpha. */
export interface Overlay {
  rect: Rect;
  pixels: Uint8Array;
}

/** A legend's sizes, in heights of its text. */
const EM = { width: 16, height: 4.6, padding: 0.7, barTop: 2, barHeight: 0.9, labelTop: 3.2, margin: 0.6 };
const EM_PIXELS_LEAST = 8;
const NAME_LENGTH_MAX = 60;
const LEGENDS_MAX = 3;

const lastScalars = new WeakMap<SceneGraph['nodes'], Scalar[]>();

function scalarsOf(graph: SceneGraph, assets: Assets): Scalar[] {
  let scalars = lastScalars.get(graph.nodes);
  if (!scalars) {
    const all = shownNodes(graph).map(({ node, look }) =>
      scalarOf(node.state, assetsOf(referenceSources(node), assets), look),
    );
    scalars = [...new Map(all.flatMap((scalar) => (scalar ? [[JSON.stringify(scalar), scalar]] : []))).values()];
    lastScalars.set(graph.nodes, scalars);
  }
  return scalars;
}

/** As few digits as tell the two ends apart, and at least three. */
export function labelsOf([low, high]: [number, number]): string[] {
  const magnitude = Math.max(Math.abs(low), Math.abs(high));
  const digits = Math.min(3 + Math.floor(Math.max(Math.log10(magnitude / (high - low)), 0) || 0), high > low ? 17 : 6);
  return [low, high].map((value) => {
    const rounded = Number(value.toPrecision(digits));
    return rounded !== 0 && (Math.abs(rounded) >= 1e6 || Math.abs(rounded) < 1e-3)
      ? rounded.toExponential()
      : `${rounded}`;
  });
}

async function drawLegend({ name, range, colormap }: Scalar, em: number): Promise<Uint8Array> {
  const { default: sharp } = await import('sharp');
  // Cluster nodes seldom have fonts of their own.
  const fontfile = createRequire(import.meta.url).resolve('dejavu-fonts-ttf/ttf/DejaVuSans.ttf');
  const pixels = (ems: number) => Math.round(ems * em);
  const [width, height, padding] = [EM.width, EM.height, EM.padding].map(pixels);
  const inner = width - 2 * padding;
  const label = async (words: string, top: number, align: 0 | 1) => {
    const escaped = words.replaceAll(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
    const text = { text: `<span color="white">${escaped}</span>`, font: `DejaVu Sans ${em}`, fontfile, rgba: true };
    const fit = { width: inner, height: pixels(1.3), fit: 'inside', withoutEnlargement: true } as const;
    const { data, info } = await sharp({ text }).resize(fit).png().toBuffer({ resolveWithObject: true });
    return { input: data, top: pixels(top), left: padding + align * (inner - info.width) };
  };
  const colors = sharp(new Uint8Array(colorTable(colormap).buffer), { raw: { width: 256, height: 1, channels: 4 } });
  const bar = await colors.resize(inner, pixels(EM.barHeight), { fit: 'fill', kernel: 'nearest' }).png().toBuffer();
  const [low, high] = labelsOf(range);
  const title =
    name
      .replaceAll(/[\p{C}\s]+/gu, ' ')
      .trim()
      .slice(0, NAME_LENGTH_MAX) || 'value';
  const labels = await Promise.all([
    label(title, EM.padding, 0),
    label(low, EM.labelTop, 0),
    label(high, EM.labelTop, 1),
  ]);
  return sharp({ create: { width, height, channels: 4, background: 'rgba(16, 18, 24, 0.72)' } })
    .composite([{ input: bar, left: padding, top: pixels(EM.barTop) }, ...labels])
    .raw()
    .toBuffer();
}

let last: { key: string; overlays: Promise<Overlay[]> } | undefined;

/** A legend for each colour map that shows. A picture too small to hold them gets none. */
export async function legendsOf(graph: SceneGraph, assets: Assets, width: number, height: number): Promise<Overlay[]> {
  const scalars = graph.settings.legend === false ? [] : scalarsOf(graph, assets).slice(0, LEGENDS_MAX);
  const em = Math.max(Math.round(Math.min(width, height) / 50), EM_PIXELS_LEAST);
  const [across, down, margin] = [EM.width, EM.height, EM.margin].map((ems) => Math.round(ems * em));
  if (scalars.length === 0 || 2 * across > width || 2 * scalars.length * (down + margin) > height) return [];
  const key = JSON.stringify([scalars, width, height]);
  const overlayOf = async (scalar: Scalar, index: number): Promise<Overlay> => ({
    rect: { x: width - across - margin, y: height - (index + 1) * (down + margin), width: across, height: down },
    pixels: await drawLegend(scalar, em),
  });
  if (last?.key !== key) last = { key, overlays: Promise.all(scalars.map(overlayOf)) };
  return last.overlays;
}
