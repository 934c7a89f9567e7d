// Draws texts and scale bars.
import { format } from 'd3-format';
import type { Rect } from '../../common/geometry.ts';
import { NUMBER_FORMAT } from '../../scene/graph/figure-schema.ts';
import type { Annotation } from '../../scene/graph/figure.ts';
import { Drawing } from './drawing.ts';
import { LINE_HEIGHT, type FigureLayout } from './layout.ts';
import { measureText } from './lettering.ts';
import { chooseFormat } from './ticks.ts';

/** Where a picture stands in its film. `times` are those of all steps, if the files give them. */
export interface Moment {
  frame: number;
  step: number;
  times?: readonly number[];
}

const FIELD = new RegExp(`\\{(time|step|frame)(?::(${NUMBER_FORMAT.source}))?\\}`, 'g');
const TIME_DIGITS_MAX = 6;
/** The most of the picture's width that a scale bar of no given length takes. */
const SCALE_BAR_SHARE = 0.25;

const timeFormats = new WeakMap<readonly number[], (time: number) => string>();

/** One format for all steps, so that the text holds still: the fewest decimals that are right to a hundredth of a step. */
function chooseTimeFormat(times: readonly number[]): (time: number) => string {
  const magnitude = times.reduce((greatest, time) => Math.max(greatest, Math.abs(time)), 0) || 1;
  const gap = times.reduce((least, time, at) => Math.min(least, Math.abs(time - times[at - 1]) || least), magnitude);
  const steps = Array.from(
    { length: TIME_DIGITS_MAX },
    (_, more) => 10 ** (Math.floor(Math.log10(gap * 1.001)) - more),
  );
  const fits = (step: number) => times.every((time) => Math.abs(time - step * Math.round(time / step)) <= gap / 100);
  return chooseFormat(magnitude, steps.find(fits) ?? steps[0]);
}

/** Without times in the files, `{time}` is the step. */
export function fillFields(text: string, { frame, step, times }: Moment): string {
  return text.replaceAll(FIELD, (_, name: string, specifier?: string) => {
    if (name !== 'time' || !times) return format(specifier ?? 'd')(name === 'frame' ? frame : step);
    if (!timeFormats.has(times)) timeFormats.set(times, chooseTimeFormat(times));
    return (specifier ? format(specifier) : timeFormats.get(times)!)(times[Math.min(step, times.length - 1)]);
  });
}

function drawText(drawing: Drawing, text: string, rect: Rect, align: number): void {
  for (const [index, line] of text.split('\n').entries()) {
    const y = rect.y + (index + 0.5) * LINE_HEIGHT * drawing.em;
    drawing.text(line, [rect.x + align * rect.width, y], { align, widthMax: rect.width });
  }
}

/** The greatest of 1, 2 and 5 times a power of ten that is no more than a value. */
function roundDown(value: number): number {
  const [digits, exponent] = value.toExponential().split('e');
  return Number(`${[5, 2, 1].find((factor) => factor <= Number(digits))}e${exponent}`);
}

function drawScaleBar(drawing: Drawing, { scaleBar, units }: Annotation, rect: Rect, align: number, pixelSize: number) {
  const { em } = drawing;
  const length = typeof scaleBar === 'number' ? scaleBar : roundDown(rect.width * SCALE_BAR_SHARE * pixelSize);
  const label = `${format('.6~g')(length)} ${units ?? ''}`.trim();
  const width = length / pixelSize;
  // A bar that is cut off would give a wrong scale.
  if (width > rect.width) return;
  const whole = Math.max(width, measureText(label) * em);
  const [middle, y] = [rect.x + align * (rect.width - whole) + whole / 2, rect.y + rect.height - 0.6 * em];
  drawing.text(label, [middle, y - 0.8 * em], { align: 0.5 });
  drawing.box({ x: middle - width / 2, y, width, height: 0.25 * em }, [drawing.ink]);
}

/** `pixelSize` is a pixel's width in the world at the camera's target. Without it there are no scale bars. */
export function drawNotes(layout: FigureLayout, moment: Moment, pixelSize?: number): Drawing[] {
  return layout.notes.flatMap(({ annotation, rect, align }) => {
    if (rect.width <= 0) return [];
    const drawing = new Drawing(layout, annotation);
    if (annotation.text !== undefined) drawText(drawing, fillFields(annotation.text, moment), rect, align);
    else if (pixelSize) drawScaleBar(drawing, annotation, rect, align, pixelSize);
    return [drawing];
  });
}
