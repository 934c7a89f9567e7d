// Turns text into outlines, with a font that comes with the package, since cluster nodes seldom have fonts installed.
import { readFileSync } from 'node:fs';
import { create, type Font } from 'fontkitten';

const font = create(readFileSync(new URL(import.meta.resolve('dejavu-fonts-ttf/ttf/DejaVuSans.ttf')))) as Font;

/** In pixels. Text that would be wider than `widthMax` is made smaller. */
export interface TextLayout {
  x: number;
  baseline: number;
  em: number;
  widthMax: number;
  alignRight?: boolean;
}

/** Gives the `d` attribute of an SVG path. */
export function textToPath(text: string, { x, baseline, em, widthMax, alignRight }: TextLayout): string {
  const glyphs = font.glyphsForString(text);
  const width = glyphs.reduce((sum, { advanceWidth }) => sum + advanceWidth, 0);
  const scale = Math.min(em / font.unitsPerEm, widthMax / width);
  let pen = alignRight ? x - width * scale : x;
  const outlines = glyphs.map(({ path, advanceWidth }) => {
    const outline = path.transform(scale, 0, 0, -scale, pen, baseline).toSVG();
    pen += advanceWidth * scale;
    return outline;
  });
  return outlines.join('');
}
