// The legends of a picture's colour maps, drawn over its bottom right corner.
import type { Rect } from '../common/geometry.ts';
import { colorTable } from '../scene/graph/colormaps.ts';
import type { SceneGraph } from '../scene/graph/index.ts';
import { listNodeColorMappings, type ColorMapping } from '../scene/graph/items.ts';
import { visibleNodes } from '../scene/graph/walk.ts';

/** A small picture to blend over a frame: RGBA with straight alpha. */
export interface Overlay {
  rect: Rect;
  pixels: Uint8Array;
}

/** A legend's layout, in multiples of its font size. */
const EM = {
  width: 16,
  height: 4.6,
  padding: 0.7,
  titleLine: 1.5,
  barTop: 2,
  barHeight: 0.9,
  labelLine: 4,
  margin: 0.6,
};
const EM_PIXELS_MIN = 8;
const NAME_LENGTH_MAX = 60;
const LEGENDS_MAX = 3;

const cachedMappings = new WeakMap<SceneGraph['nodes'], ColorMapping[]>();

function listColorMappings(graph: SceneGraph): ColorMapping[] {
  let mappings = cachedMappings.get(graph.nodes);
  if (!mappings) {
    const all = visibleNodes(graph).flatMap(({ node, style }) => listNodeColorMappings(node, style));
    mappings = [...new Map(all.map((mapping) => [JSON.stringify(mapping), mapping])).values()];
    cachedMappings.set(graph.nodes, mappings);
  }
  return mappings;
}

/** Formats the ends of a range with at least three significant digits, and more if they are close together. */
export function formatRangeLabels([low, high]: [number, number]): string[] {
  const magnitude = Math.max(Math.abs(low), Math.abs(high));
  const digits = Math.min(3 + Math.floor(Math.max(Math.log10(magnitude / (high - low)), 0) || 0), high > low ? 17 : 6);
  return [low, high].map((value) => {
    const rounded = Number(value.toPrecision(digits));
    return rounded !== 0 && (Math.abs(rounded) >= 1e6 || Math.abs(rounded) < 1e-3)
      ? rounded.toExponential()
      : `${rounded}`;
  });
}

async function drawLegend({ name, range, colormap }: ColorMapping, em: number): Promise<Uint8Array> {
  const [{ default: sharp }, { textToPath }] = await Promise.all([import('sharp'), import('./lettering.ts')]);
  const pixels = (ems: number) => Math.round(ems * em);
  const [width, height, left] = [EM.width, EM.height, EM.padding].map(pixels);
  const inner = width - 2 * left;
  const colors = sharp(new Uint8Array(colorTable(colormap).buffer), { raw: { width: 256, height: 1, channels: 4 } });
  const bar = await colors.resize(inner, pixels(EM.barHeight), { fit: 'fill', kernel: 'nearest' }).png().toBuffer();
  const [low, high] = formatRangeLabels(range);
  const title = name.replaceAll(/[\p{C}\s]+/gu, ' ').trim() || 'value';
  const end = { baseline: pixels(EM.labelLine), em, widthMax: (inner - em) / 2 };
  const text = [
    textToPath(title.slice(0, NAME_LENGTH_MAX), { x: left, baseline: pixels(EM.titleLine), em, widthMax: inner }),
    textToPath(low, { ...end, x: left }),
    textToPath(high, { ...end, x: left + inner, alignRight: true }),
  ];
  const svg = `<svg width="${width}" height="${height}"><path fill="white" d="${text.join('')}"/></svg>`;
  return sharp({ create: { width, height, channels: 4, background: 'rgba(16, 18, 24, 0.72)' } })
    .composite([{ input: bar, left, top: pixels(EM.barTop) }, { input: Buffer.from(svg) }])
    .raw()
    .toBuffer();
}

/** Every frame of a film has the same legends, so the last ones drawn are kept. */
let last: { key: string; overlays: Promise<Overlay[]> } | undefined;

/** A legend for each colour map that shows. A picture too small to hold them gets none. */
export async function drawLegends(graph: SceneGraph, width: number, height: number): Promise<Overlay[]> {
  const mappings = graph.settings.legend === false ? [] : listColorMappings(graph).slice(0, LEGENDS_MAX);
  const em = Math.max(Math.round(Math.min(width, height) / 50), EM_PIXELS_MIN);
  const [legendWidth, legendHeight, margin] = [EM.width, EM.height, EM.margin].map((ems) => Math.round(ems * em));
  if (mappings.length === 0 || 2 * legendWidth > width || 2 * mappings.length * (legendHeight + margin) > height)
    return [];
  const key = JSON.stringify([mappings, width, height]);
  const toOverlay = async (scalar: ColorMapping, index: number): Promise<Overlay> => ({
    rect: {
      x: width - legendWidth - margin,
      y: height - (index + 1) * (legendHeight + margin),
      width: legendWidth,
      height: legendHeight,
    },
    pixels: await drawLegend(scalar, em),
  });
  if (last?.key !== key) last = { key, overlays: Promise.all(mappings.map(toOverlay)) };
  return last.overlays;
}
