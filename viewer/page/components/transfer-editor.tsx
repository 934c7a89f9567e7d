import { Minus, Plus } from 'lucide-preact';
import { useRef, useState } from 'preact/hooks';
import { clamp } from '../../../common/math.ts';
import type { TransferPoint } from '../../../library/replica.ts';
import { evaluate } from '../../transfer-points.ts';
import { toHexColor, percentText, rounded } from '../format.ts';
import { notify } from '../state/notices.ts';
import { Button, ColorInput, Field, NumberInput, Slider } from './controls.tsx';

const POINTS_MAX = 256;
/** A press this near a point grabs it. */
const GRAB_PIXELS = 9;
const KEY_STEP = 0.01;
const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-KEY_STEP, 0],
  ArrowRight: [KEY_STEP, 0],
  ArrowUp: [0, KEY_STEP],
  ArrowDown: [0, -KEY_STEP],
};

interface Props {
  /** What the histogram covers. */
  range: [number, number];
  histogram: number[];
  points: TransferPoint[];
  onChange: (points: TransferPoint[]) => void;
}

/** An SVG path in a unit square. Counts are on a logarithmic scale, or the empty background would dwarf all else. */
function histogramOutline(histogram: number[], from: number, to: number): string {
  const tallest = Math.log1p(Math.max(...histogram, 1));
  const width = (to - from) / histogram.length;
  return `M${from} 1${histogram.map((count) => `V${1 - Math.log1p(count) / tallest}h${width}`).join('')}V1z`;
}

export function TransferEditor({ range, histogram, points, onChange }: Props) {
  const plot = useRef<HTMLDivElement>(null);
  const [chosen, choose] = useState(0);
  const index = Math.min(chosen, points.length - 1);
  const current = points[index];
  // The axis keeps its ends while a point that lies beyond the data is dragged.
  const ends = useRef(range);
  const [low, high] = (ends.current = [
    Math.min(ends.current[0], range[0], points[0].value),
    Math.max(ends.current[1], range[1], points[points.length - 1].value),
  ]);
  const span = high - low || 1;
  const toFraction = (value: number): number => (value - low) / span;

  const change = (changes: Partial<TransferPoint>): void => {
    const { value, color, opacity } = { ...current, ...changes };
    const between = clamp(value, points[index - 1]?.value ?? -Infinity, points[index + 1]?.value ?? Infinity);
    onChange(points.with(index, { value: between, color, opacity: clamp(opacity, 0, 1) }));
  };
  const add = (value: number, opacity?: number): boolean => {
    if (points.length >= POINTS_MAX) {
      notify('bad', `The editor adds no points past ${POINTS_MAX}. Remove one first.`);
      return false;
    }
    const { index: at, point } = evaluate(points, value);
    onChange(points.toSpliced(at, 0, { ...point, opacity: opacity ?? point.opacity }));
    choose(at);
    return true;
  };
  const remove = (): void => {
    if (points.length > 1) onChange(points.toSpliced(index, 1));
  };
  const pointUnder = ({ x, y }: PointerEvent) => {
    const { left, bottom, width, height } = plot.current?.getBoundingClientRect() ?? new DOMRect();
    return { value: low + span * clamp((x - left) / width, 0, 1), opacity: clamp((bottom - y) / height, 0, 1) };
  };

  const onPointerDown = (event: PointerEvent): void => {
    if (event.button !== 0 || plot.current?.closest(':disabled')) return;
    // Where points overlap, the nearest is meant, and not the one that is painted last.
    const buttons = [...(plot.current?.querySelectorAll('button') ?? [])];
    const distances = buttons.map((button) => {
      const { x, y, width, height } = button.getBoundingClientRect();
      return Math.hypot(x + width / 2 - event.x, y + height / 2 - event.y);
    });
    const nearest = distances.indexOf(Math.min(...distances));
    const { value, opacity } = pointUnder(event);
    if (distances[nearest] <= GRAB_PIXELS) {
      choose(nearest);
      buttons[nearest].focus();
    } else if (add(value, opacity)) plot.current?.focus();
    else return;
    plot.current?.setPointerCapture(event.pointerId);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const arrow = ARROWS[event.key];
    if (arrow) change({ value: current.value + arrow[0] * span, opacity: current.opacity + arrow[1] });
    else if (event.key === 'Delete' || event.key === 'Backspace') remove();
    else return;
    event.preventDefault();
  };

  const line = [{ ...points[0], value: low }, ...points, { ...points[points.length - 1], value: high }]
    .map(({ value, opacity }) => `${toFraction(value)},${1 - opacity}`)
    .join(' ');
  return (
    <>
      <div
        ref={plot}
        class="transfer"
        tabIndex={-1}
        onPointerDown={onPointerDown}
        onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && change(pointUnder(event))}
        onMouseDown={(event) => event.preventDefault()}
        onKeyDown={onKeyDown}
      >
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          <linearGradient id="transfer-colors">
            {points.map(({ value, color }) => (
              <stop offset={toFraction(value)} stop-color={toHexColor(color)} />
            ))}
          </linearGradient>
          <path class="histogram" d={histogramOutline(histogram, toFraction(range[0]), toFraction(range[1]))} />
          <polygon points={`0,1 ${line} 1,1`} fill="url(#transfer-colors)" opacity="0.6" />
          <polyline points={line} />
          <rect y="1.07" width="1" height="0.07" fill="url(#transfer-colors)" />
        </svg>
        {points.map(({ value, opacity, color }, at) => (
          <button
            aria-label={`Point at ${rounded(value, span)}, ${percentText(opacity)} opaque`}
            aria-current={at === index}
            style={{ left: `${100 * toFraction(value)}%`, bottom: `${100 * opacity}%`, background: toHexColor(color) }}
            onFocus={() => choose(at)}
          />
        ))}
      </div>
      <p class="hint axis">
        <span>{rounded(low, span)}</span>
        <span>Click to add a point</span>
        <span>{rounded(high, span)}</span>
      </p>
      <Field label="Point">
        <NumberInput label="Value" value={current.value} extent={span} onChange={(value) => change({ value })} />
        <ColorInput label="Colour of the point" value={current.color} onChange={(color) => change({ color })} />
        <Button
          bare
          label="Add a point after it"
          icon={Plus}
          onClick={() => add((current.value + (points[index + 1]?.value ?? high)) / 2)}
        />
        <Button bare label="Remove the point" icon={Minus} disabled={points.length < 2} onClick={remove} />
      </Field>
      <Slider
        label="Its opacity"
        value={current.opacity}
        text={percentText(current.opacity)}
        onChange={(opacity) => change({ opacity })}
      />
    </>
  );
}
