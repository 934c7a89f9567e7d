// Turns text into outlines, with a font that comes with the package, since cluster nodes seldom have fonts installed.
// No text reaches the SVG parser, so none can be taken for markup.
import { readFileSync } from 'node:fs';
import { create, type Font } from 'fontkitten';
import { sum } from '../../common/collections.ts';

const font = create(readFileSync(new URL(import.meta.resolve('dejavu-fonts-ttf/ttf/DejaVuSans.ttf')))) as Font;

const listGlyphs = (text: string) => font.glyphsForString(text.normalize().replaceAll(/[\p{C}\s]/gu, ' '));

/** The width of one line, in ems. */
export const measureText = (text: string): number =>
  sum(listGlyphs(text).map(({ advanceWidth }) => advanceWidth)) / font.unitsPerEm;

/** The `d` attribute of an SVG path, for one line that starts at `x`. */
export function textToPath(text: string, x: number, baseline: number, em: number): string {
  const scale = em / font.unitsPerEm;
  const outlines = listGlyphs(text).map(({ path, advanceWidth }) => {
    const outline = path.transform(scale, 0, 0, -scale, x, baseline).toSVG();
    x += advanceWidth * scale;
    return outline;
  });
  return outlines.join('');
}
