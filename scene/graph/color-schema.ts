// How a scene writes a colour.
import { createRequire } from 'node:module';
import type * as Colord from 'colord';
import type Names from 'colord/plugins/names';
import * as z from 'zod';
import type { Rgba, Vec3 } from '../../common/geometry.ts';

/** A colour as CSS writes it. Few scenes have one, so the parser is loaded for those only. */
function parseCssColor(text: string, context: z.RefinementCtx): Rgba {
  const require = createRequire(import.meta.url);
  const { colord, extend }: typeof Colord = require('colord');
  extend([require('colord/plugins/names') as typeof Names]);
  if (!colord(text).isValid())
    context.addIssue(`"${text}" is not a colour; write a name, "#rrggbb" or numbers from 0 to 1`);
  const { r, g, b, a } = colord(text).toRgb();
  return [r / 255, g / 255, b / 255, a];
}

const channel = z.number().min(0).max(1, 'the numbers of a colour run from 0 to 1, not to 255');
const rgb = z.tuple([channel, channel, channel]);
export const color = z.union([
  rgb,
  z.string().transform((text, context): Vec3 => {
    const [red, green, blue, alpha] = parseCssColor(text, context);
    if (alpha < 1) context.addIssue('this colour has no alpha; set "opacity" instead');
    return [red, green, blue];
  }),
]);
export const background = z.union([
  z
    .array(channel)
    .min(3)
    .max(4)
    .transform(([red, green, blue, alpha = 1]): Rgba => [red, green, blue, alpha]),
  z.string().transform(parseCssColor),
]);
