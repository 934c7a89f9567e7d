// A vector drawing in the picture's pixels, which becomes an overlay that is no larger than what was drawn.
import { LRUCache } from 'lru-cache';
import sharp from 'sharp';
import { areaOf, intersectRects, uniteRects, type Rect, type Vec3 } from '../../common/geometry.ts';
import type { Overlay } from '../raster.ts';
import type { FigureLayout } from './layout.ts';
import { measureText, textToPath } from './lettering.ts';

export type Point = [x: number, y: number];

export interface TextOptions {
  /** Where on the line its point lies: 0 at its start, and 1 at its end. */
  align?: number;
  /** In pixels. Text that would be wider is made smaller. */
  widthMax?: number;
  /** Makes it read upwards. */
  turned?: boolean;
}

/** In ems. */
const CAPITAL_HEIGHT = 0.73;
const HALO_WIDTH = 0.22;
const LINE_WIDTH = 1 / 14;

const toCss = (color: Vec3): string => `rgb(${color.map((level) => Math.round(255 * level)).join()})`;

/** By their SVG. Most overlays are the same in every frame of a film. */
const rasterised = new LRUCache<string, Promise<Uint8Array>>({ maxSize: 2 ** 26 });

export class Drawing {
  /** The size of its lettering, in pixels. */
  readonly em: number;
  readonly #layout: FigureLayout;
  readonly ink: Vec3;
  readonly #fills: string[] = [];
  readonly #letters: string[] = [];
  readonly #lines: string[] = [];
  #bounds: Rect = { x: 0, y: 0, width: 0, height: 0 };

  constructor(layout: FigureLayout, { color = layout.ink, size = 1 }: { color?: Vec3; size?: number }) {
    this.#layout = layout;
    this.ink = color;
    this.em = layout.em * size;
  }

  /** `y` is at half the height of its capitals. */
  text(text: string, [x, y]: Point, { align = 0, widthMax = Infinity, turned }: TextOptions = {}): void {
    const em = Math.min(this.em, widthMax / measureText(text));
    const width = em * measureText(text);
    const path = textToPath(text, -align * width, (CAPITAL_HEIGHT * em) / 2, em);
    this.#letters.push(`<path transform="translate(${x} ${y}) rotate(${turned ? -90 : 0})" d="${path}"/>`);
    for (const along of [-align * width, (1 - align) * width]) this.#cover(turned ? [x, y - along] : [x + along, y]);
  }

  /** Its points snap to pixels, so that level and upright lines are sharp. */
  line(...points: Point[]): void {
    const centre = (this.#lineWidth % 2) / 2;
    this.#lines.push(`M${points.map((point) => point.map((at) => Math.floor(at) + centre).join(' ')).join('L')}`);
    for (const point of points) this.#cover(point);
  }

  /** An outlined box of colours that run from its left, or if it is `upright` from its bottom. */
  box({ x, y, width, height }: Rect, colors: readonly Vec3[], upright = false): void {
    const id = `fill${this.#fills.length}`;
    const stops = colors.map(
      (color, at) => `<stop offset="${at / (colors.length - 1 || 1)}" stop-color="${toCss(color)}"/>`,
    );
    const [left, top, right, bottom] = [x, y, x + width, y + height].map(Math.floor);
    this.#fills.push(
      `<linearGradient id="${id}" ${upright ? 'x2="0" y1="1"' : ''}>${stops.join('')}</linearGradient>`,
      `<path fill="url(#${id})" d="M${left} ${top}H${right}V${bottom}H${left}Z"/>`,
    );
    this.line([left, top], [right, top], [right, bottom], [left, bottom], [left, top]);
  }

  /** Gives no overlay if nothing of the drawing is in the picture. */
  async rasterise(): Promise<Overlay[]> {
    const rect = intersectRects(this.#bounds, this.#layout.picture);
    if (!(areaOf(rect) > 0)) return [];
    const svg = this.#toSvg(rect);
    const pixels =
      rasterised.get(svg) ?? sharp(Buffer.from(svg), { limitInputPixels: false }).ensureAlpha().raw().toBuffer();
    rasterised.set(svg, pixels, { size: 4 * areaOf(rect) + svg.length });
    return [{ rect, pixels: await pixels }];
  }

  get #lineWidth(): number {
    return Math.max(Math.round(this.em * LINE_WIDTH), 1);
  }

  /** A halo in the background's colour keeps lettering legible where it lies over the scene. */
  #toSvg({ x, y, width, height }: Rect): string {
    const [ink, halo, letters] = [toCss(this.ink), toCss(this.#layout.paper), this.#letters.join('')];
    const lines = `<path fill="none" stroke-linecap="square" d="${this.#lines.join('')}"/>`;
    return (
      `<svg width="${width}" height="${height}" viewBox="${x} ${y} ${width} ${height}">` +
      `<g stroke="${halo}" stroke-width="${HALO_WIDTH * this.em}" stroke-linejoin="round" fill="none" opacity="0.8">${letters}</g>` +
      `${this.#fills.join('')}<g stroke="${ink}" stroke-width="${this.#lineWidth}">${lines}</g>` +
      `<g fill="${ink}">${letters}</g></svg>`
    );
  }

  #cover([x, y]: Point): void {
    const reach = Math.ceil(this.em);
    const around = { x: Math.floor(x) - reach, y: Math.floor(y) - reach, width: 2 * reach, height: 2 * reach };
    this.#bounds = uniteRects(this.#bounds, around);
  }
}
