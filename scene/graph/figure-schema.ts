// What a scene may say about the legends and annotations that are drawn over its picture.
import * as z from 'zod';
import { color } from './color-schema.ts';
import type { Annotation } from './figure.ts';

const ANNOTATIONS_MAX = 64;

/** The part of d3-format's language that suits a figure. */
export const NUMBER_FORMAT = /\+?,?(?:\.\d{1,2})?~?[defgs%]/;

const words = z.string().max(1000);
const byArray = z.union([words, z.record(z.string(), words)]);
const format = z
  .string()
  .regex(new RegExp(`^${NUMBER_FORMAT.source}$`), 'write a number format such as ".2f", ".1e", ".3g", "d" or ".0%"');

export const legendSchema = z
  .strictObject({
    title: byArray.describe("The first legend's title, or titles by the names of arrays."),
    units: byArray.describe("The first legend's units, or units by the names of arrays."),
    place: z.enum(['right', 'left', 'bottom', 'top']),
    format: format.describe('How numbers are written, such as ".2f".'),
    color: color.describe('Of the lettering.'),
  })
  .partial();

const annotationKeys = z
  .strictObject({
    text: words.describe('{time}, {step} and {frame} stand for their values, and take a format, as in {time:.2f}.'),
    axes: z.union([z.literal(true), z.tuple([words, words, words])]).describe('Axes along the box around the scene.'),
    scaleBar: z.union([z.literal(true), z.number().positive()]).describe('True, or its length.'),
    units: words.describe('Of the axes or the scale bar.'),
    place: z.enum(['top-left', 'top', 'top-right', 'bottom-left', 'bottom', 'bottom-right']),
    size: z.number().min(0.25).max(8).describe('Multiplies the size of the lettering.'),
    color,
  })
  .partial();

const hasOneKind = ({ text, axes, scaleBar }: Annotation): boolean =>
  [text, axes, scaleBar].filter((key) => key !== undefined).length === 1;

export const annotationsSchema = z
  .array(
    z.union([
      annotationKeys.refine(hasOneKind, 'an annotation has exactly one of "text", "axes" and "scaleBar"'),
      words.transform((text): Annotation => ({ text })),
    ]),
  )
  .max(ANNOTATIONS_MAX);
