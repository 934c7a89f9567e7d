// A transfer function as the shaders take it: colour and extinction by stored value, in the forms of `transfer.wgsl`.
import { vec3Of, type Vec3 } from '../../common/geometry.ts';
import { clamp } from '../../common/math.ts';
import type { TransferPoint } from '../../scene/asset.ts';
import type { VolumeItem } from '../../scene/render-list.ts';
import { encodeSample } from '../../scene/sample-encoding.ts';

const TABLE_ENTRIES = 4096;
/** A table serves if colour and opacity take at least this many entries to change by their whole amount. */
const TABLE_ENTRIES_A_CHANGE = 64;
const RAMPS_MAX = 4;
/** Ramps take the logarithm of 1 - opacity in floats, which is too coarse for opacities outside these. */
const RAMP_OPACITIES = { least: 1e-3, greatest: 0.999 };
const SEGMENTS_MAX = 4096;
/** Segments are halved, at most this often, until extinction is linear in each and colour changes little. */
const HALVINGS_MAX = 8;
const SEGMENT_TOLERANCE = { extinction: 0.015, color: 1 / 6 };
/** Stands for the infinite extinction of opacity 1. */
const EXTINCTION_MAX = 1e6;
/** Beyond any stored value, and still a 32-bit float. */
const VALUE_MAX = 1e30;

/** Colour and opacity are linear between the two points. */
type Segment = [TransferPoint, TransferPoint];

/** In halvings of light over the unit distance. */
const extinctionOf = ({ opacity }: TransferPoint): number => Math.min(-Math.log2(1 - opacity), EXTINCTION_MAX);
const widthOf = ([from, to]: Segment): number => to.value - from.value;
const isVisible = ([from, to]: Segment): boolean => from.opacity > 0 || to.opacity > 0;
const colorChange = ([from, to]: Segment): number => Math.max(...vec3Of((k) => Math.abs(to.color[k] - from.color[k])));

function pointAt([from, to]: Segment, value: number): TransferPoint {
  const share = clamp((value - from.value) / (to.value - from.value) || 0, 0, 1);
  const mix = (a: number, b: number): number => a + (b - a) * share;
  return { value, color: vec3Of((k) => mix(from.color[k], to.color[k])), opacity: mix(from.opacity, to.opacity) };
}

function subdivide(segment: Segment, halvings: number): Segment[] {
  const [from, to] = segment;
  const middle = pointAt(segment, (from.value + to.value) / 2);
  const error = (extinctionOf(from) + extinctionOf(to)) / 2 / extinctionOf(middle) - 1;
  const isFine = error <= SEGMENT_TOLERANCE.extinction && colorChange(segment) <= SEGMENT_TOLERANCE.color;
  if (halvings === 0 || isFine || !isVisible(segment) || widthOf(segment) === 0) return [segment];
  return [...subdivide([from, middle], halvings - 1), ...subdivide([middle, to], halvings - 1)];
}

/** Where eye space differs from the world, and a channel's tint, change what the shaders are given. */
export interface TransferView {
  /** The length of a unit of eye space, in the world. */
  unit: number;
  recolor: (color: Vec3) => Vec3;
}

/** Nothing here depends on the volume's own range, so equal values look alike in every step of a film. */
export class StoredTransfer {
  /** Whether a table of evenly spaced entries is fine enough. If not, the segments are searched. */
  readonly fitsTable: boolean;
  /** Whether opacity falls again after it has risen. Rays may step right over such a band, which shows as wood grain. */
  readonly hasBands: boolean;
  /** The change of value over which opacity would rise from 0 to its peak at the steepest slope. */
  readonly riseWidth: number;
  /** A value's table entry is value × scale + offset, rounded down. */
  readonly table: { scale: number; offset: number; last: number };
  /** Between the points that matter: from the last clear one before any that shows, to the first after. */
  readonly #inner: Segment[];
  /** From -VALUE_MAX to VALUE_MAX without a gap. */
  readonly #segments: Segment[];
  readonly #visible: Segment[];
  readonly #unitDistance: number;
  #written: { key: string; words: Uint32Array } | undefined;

  constructor({ transfer, unitDistance, asset }: VolumeItem) {
    const stored = transfer.map((point) => ({
      ...point,
      value: Math.fround(clamp(encodeSample(point.value, asset.encoding), -VALUE_MAX / 2, VALUE_MAX / 2)),
    }));
    const shows = ({ opacity }: TransferPoint): boolean => opacity > 0;
    const points = stored.slice(Math.max(stored.findIndex(shows) - 1, 0), stored.findLastIndex(shows) + 2);
    const [first, last] = [points[0], points[points.length - 1]];
    const span = last.value - first.value;
    const inner = (this.#inner = points.slice(1).map((to, index): Segment => [points[index], to]));
    const halvings = Math.min(HALVINGS_MAX, Math.floor(Math.log2(SEGMENTS_MAX / points.length)));
    const ends: Segment[] = [
      [{ ...first, value: -VALUE_MAX }, first],
      [last, { ...last, value: VALUE_MAX }],
    ];
    const wide = inner.filter((segment) => widthOf(segment) > 0);
    this.#segments = [ends[0], ...inner.flatMap((segment) => subdivide(segment, halvings)), ends[1]];
    this.#visible = [ends[0], ...wide, ends[1]].filter(isVisible);
    this.#unitDistance = unitDistance;

    const opacityChange = ([from, to]: Segment): number => Math.abs(to.opacity - from.opacity);
    const scale = span > 0 ? (TABLE_ENTRIES - 1) / span : 0;
    this.table = { scale, offset: 0.5 - first.value * scale, last: TABLE_ENTRIES - 1 };
    this.fitsTable = inner.filter(isVisible).every((segment) => {
      const relative = opacityChange(segment) / Math.max(segment[0].opacity, segment[1].opacity);
      return widthOf(segment) * scale >= TABLE_ENTRIES_A_CHANGE * Math.max(relative, colorChange(segment));
    });
    const firstRise = inner.findIndex(([from, to]) => to.opacity > from.opacity);
    this.hasBands = firstRise >= 0 && inner.slice(firstRise).some(([from, to]) => to.opacity < from.opacity);
    const peak = Math.max(...points.map(({ opacity }) => opacity));
    this.riseWidth = Math.min(span, ...wide.map((one) => (widthOf(one) * peak) / opacityChange(one) || Infinity));
  }

  get segmentCount(): number {
    return this.#segments.length;
  }

  /** Only stored values strictly between these two absorb light. */
  get visibleValues(): number[] {
    const [[first], [, last]] = [this.#visible[0], this.#visible[this.#visible.length - 1]];
    const margin = ({ value, opacity }: TransferPoint): number => (opacity > 0 ? Math.abs(value) * 1e-6 + 1e-30 : 0);
    return [first.value - margin(first), last.value + margin(last)];
  }

  /** Whether any stored value from `low` to `high` absorbs light. */
  shows(low: number, high: number): boolean {
    if (!(low <= high)) return false;
    return this.#visible.some(
      ([from, to]) =>
        (high > from.value || (high === from.value && from.opacity > 0)) &&
        (low < to.value || (low === to.value && to.opacity > 0)),
    );
  }

  /** The entries that the shader reads: the table's, or one for each knot. */
  entries(form: 'table' | 'knots', view: TransferView): Uint32Array {
    const key = `${form} ${view.unit} ${view.recolor([0, 0, 0]).join()}`;
    if (this.#written?.key !== key) {
      this.#written = { key, words: form === 'table' ? this.#writeTable(view) : this.#writeKnots(view) };
    }
    return this.#written.words;
  }

  /** The `Ramps` of `volume.wgsl`, and their count; undefined if this function needs the table. */
  ramps({ unit, recolor }: TransferView) {
    const segments = this.#inner;
    const opacities = segments.flat().map(({ opacity }) => opacity);
    const fits = (opacity: number) =>
      opacity === 0 || (opacity >= RAMP_OPACITIES.least && opacity <= RAMP_OPACITIES.greatest);
    if (segments.length === 0 || segments.length > RAMPS_MAX || !opacities.every(fits)) return undefined;
    const levels = ({ color, opacity }: TransferPoint): number[] => [...recolor(color), opacity];
    return {
      count: segments.length,
      first: levels(segments[0][0]),
      changes: segments.flatMap(([from, to]) => levels(to).map((level, k) => level - levels(from)[k])),
      starts: segments.map(([from]) => from.value),
      slopes: segments.map((segment) => Math.min(1 / widthOf(segment), VALUE_MAX)),
      extinctionScale: Math.min(unit / this.#unitDistance, VALUE_MAX),
    };
  }

  #extinction(point: TransferPoint, { unit }: TransferView): number {
    return Math.min((extinctionOf(point) * unit) / this.#unitDistance, VALUE_MAX);
  }

  #writeTable(view: TransferView): Uint32Array {
    const floats = new Float32Array(4 * TABLE_ENTRIES);
    const segments = this.#inner.length > 0 ? this.#inner : this.#segments.slice(-1);
    for (let entry = 0, index = 0; entry < TABLE_ENTRIES; entry++) {
      const value = segments[0][0].value + (entry / this.table.scale || 0);
      while (index < segments.length - 1 && value > segments[index][1].value) index++;
      const point = pointAt(segments[index], value);
      floats.set([...view.recolor(point.color), this.#extinction(point, view)], 4 * entry);
    }
    return new Uint32Array(floats.buffer);
  }

  #writeKnots(view: TransferView): Uint32Array {
    const knots = [this.#segments[0][0], ...this.#segments.map(([, to]) => to)];
    const words = new Uint32Array(4 * knots.length);
    const floats = new Float32Array(words.buffer);
    knots.forEach((knot, index) => {
      const [red, green, blue] = view.recolor(knot.color).map((level) => Math.round(level * 0xffff));
      floats.set([knot.value, this.#extinction(knot, view)], 4 * index);
      words.set([red | (green << 16), blue], 4 * index + 2);
    });
    return words;
  }
}
