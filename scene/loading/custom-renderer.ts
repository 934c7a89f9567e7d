import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { InputError, messageOf } from '../../common/errors.ts';
import { isEmptyBox, type Box } from '../../common/geometry.ts';
import { validate } from '../graph/validate.ts';

const corner = z.tuple([z.number(), z.number(), z.number()]);
const declarationSchema = z.object({
  bounds: z.object({ min: corner, max: corner }).refine((box) => !isEmptyBox(box), '"min" must not exceed "max"'),
  transparent: z.boolean().default(false),
});

/** Runs a renderer's module, to learn what it will draw with these options. */
export async function loadRendererDeclaration(
  module: string,
  options: unknown,
): Promise<{ bounds: Box; transparent: boolean }> {
  try {
    const exports: Record<string, unknown> = await import(module);
    const valueOf = (value: unknown): unknown => (typeof value === 'function' ? value(options) : value);
    return validate(declarationSchema, {
      bounds: await valueOf(exports.bounds),
      transparent: await valueOf(exports.transparent),
    });
  } catch (error) {
    throw new InputError(`${fileURLToPath(module)}: ${messageOf(error)}`, { cause: error });
  }
}
