// Draws legends: a colour bar with ticks, or a key of categories. Lengths without a unit are in ems.
import type { Rect } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import { fractionOf } from '../../scene/graph/color-mapping.ts';
import type { LegendSettings } from '../../scene/graph/figure.ts';
import type { CategoryKey, ColorBar } from '../../scene/graph/legends.ts';
import { Drawing } from './drawing.ts';
import { LINE_HEIGHT, type FigureLayout } from './layout.ts';
import { measureText } from './lettering.ts';
import { listTicks } from './ticks.ts';

const TICK_LENGTH = 0.35;
const LABEL_WIDTH_MAX = 4.8;
const KEY_COLUMN_WIDTH = 8;

export const withUnits = (title: string, units?: string): string =>
  units ? (title ? `${title} (${units})` : units) : title;

function titleOf(name: string, isFirst: boolean, { title, units }: LegendSettings): string {
  const choose = (setting: typeof title): string | undefined =>
    typeof setting === 'object' ? new Map(Object.entries(setting)).get(name) : isFirst ? setting : undefined;
  return withUnits(choose(title) ?? name, choose(units));
}

function drawUprightBar(drawing: Drawing, legend: ColorBar, rect: Rect, title: string, format?: string): void {
  const { em } = drawing;
  const bar = { x: rect.x + 0.6 * em, y: rect.y + 1.4 * em, width: 1.1 * em, height: rect.height - 2.8 * em };
  drawing.box(bar, legend.colors, true);
  const ticks = listTicks(legend, clamp(Math.round(bar.height / (4 * em)), 2, 6), format);
  const widest = Math.max(...ticks.map(({ label }) => measureText(label)));
  // Long labels all shrink alike.
  const labelEm = em * Math.min(LABEL_WIDTH_MAX / widest, 1);
  const [edge, labelsEnd] = [bar.x + bar.width, bar.x + bar.width + 0.65 * em + widest * labelEm];
  for (const { value, label } of ticks) {
    const y = bar.y + bar.height * (1 - clamp(fractionOf(legend, value), 0, 1));
    drawing.line([edge, y], [edge + TICK_LENGTH * em, y]);
    const widthMax = measureText(label) * labelEm;
    drawing.text(label, [legend.log ? edge + 0.65 * em + widthMax : labelsEnd, y], { align: 1, widthMax });
  }
  drawing.text(title, [labelsEnd + em, rect.y + rect.height / 2], {
    align: 0.5,
    widthMax: rect.height - em,
    // A lone letter on its side is hard to recognise.
    turned: measureText(title) > 1.2,
  });
}

function drawLevelBar(drawing: Drawing, legend: ColorBar, rect: Rect, title: string, format?: string): void {
  const { em } = drawing;
  const bar = { x: rect.x + 2.5 * em, y: rect.y + 1.9 * em, width: rect.width - 5 * em, height: 1.1 * em };
  drawing.box(bar, legend.colors);
  const ticks = listTicks(legend, clamp(Math.round(bar.width / (6 * em)), 2, 6), format);
  const widest = Math.max(...ticks.map(({ label }) => measureText(label)));
  const labelEm = Math.min(Math.min(bar.width / ticks.length, 5 * em) / widest, em);
  const edge = bar.y + bar.height;
  for (const { value, label } of ticks) {
    const x = bar.x + bar.width * clamp(fractionOf(legend, value), 0, 1);
    drawing.line([x, edge], [x, edge + TICK_LENGTH * em]);
    drawing.text(label, [x, edge + 1.15 * em], { align: 0.5, widthMax: measureText(label) * labelEm });
  }
  drawing.text(title, [rect.x + rect.width / 2, rect.y + em], { align: 0.5, widthMax: rect.width - em });
}

/** If not all categories fit, the last entry counts the rest. */
function drawKey(drawing: Drawing, { categories }: CategoryKey, rect: Rect, title: string): void {
  const { em } = drawing;
  const [line, columns] = [LINE_HEIGHT * em, Math.floor(rect.width / (KEY_COLUMN_WIDTH * em))];
  const capacity = columns * (Math.floor(rect.height / line) - 1);
  const shown = categories.length > capacity ? categories.slice(0, capacity - 1) : categories;
  const rows = Math.ceil(Math.min(categories.length, capacity) / columns);
  const [left, top] = [rect.x + 0.5 * em, rect.y + (rect.height - rows * line) / 2];
  const columnWidth = (rect.width - 0.5 * em) / columns;
  const entryAt = (index: number) => [
    left + (index % columns) * columnWidth,
    top + (Math.floor(index / columns) + 1) * line,
  ];
  drawing.text(title, [left, top], { widthMax: rect.width - em });
  for (const [index, { name, color }] of shown.entries()) {
    const [x, y] = entryAt(index);
    drawing.box({ x, y: y - 0.45 * em, width: 0.9 * em, height: 0.9 * em }, [color]);
    drawing.text(name, [x + 1.4 * em, y], { widthMax: columnWidth - 1.9 * em });
  }
  const [x, y] = entryAt(shown.length);
  if (shown !== categories) drawing.text(`and ${categories.length - shown.length} more`, [x, y]);
}

export function drawLegends(layout: FigureLayout): Drawing[] {
  const settings = layout.legendSettings;
  return layout.legends.map(({ legend, rect, upright }, index) => {
    const [drawing, title] = [new Drawing(layout, settings), titleOf(legend.name, index === 0, settings)];
    if ('categories' in legend) drawKey(drawing, legend, rect, title);
    else (upright ? drawUprightBar : drawLevelBar)(drawing, legend, rect, title, settings.format);
    return drawing;
  });
}
