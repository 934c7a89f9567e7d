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

/** Imports a custom renderer's module, and asks it for its bounds and transparency under these options. */
export async function loadRendererDeclaration(
  module: string,
  options: unknown,
): Promise<{ bounds: Box; transparent: boolean }> {
  try {
    const exports: Record<string, unknown> = await import(module);
    const evaluate = (value: unknown): unknown => (typeof value === 'function' ? value(options) : value);
    return validate(declarationSchema, {
      bounds: await evaluate(exports.bounds),
      transparent: await evaluate(exports.transparent),
    });
  } catch (error) {
    throw new InputError(`${fileURLToPath(module)}: ${messageOf(error)}`, { cause: error });
  }
}
