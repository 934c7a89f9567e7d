// Says why a part of a picture would be missing.
import { areaOf } from '../../../common/geometry.ts';
import { ConfigError } from '../../config-error.ts';
import type { Pair } from '../../config/model.ts';
import { EDGE_TOLERANCE, rectsOverlap, toUnitRect } from '../../unit-rect.ts';
import type { EyePass } from '../active-compounds.ts';
import { CONTENT_KINDS, describeCompound, drawsKind, listNodes } from '../compound-tree.ts';
import type { DrawSpec, RequiredLayers } from '../draw-specs.ts';
import type { BufferRegion } from './channel-buffer.ts';
import type { BufferLayer, PassState } from './layers.ts';

const formatFractions = (fractions: number[]): string =>
  `[ ${fractions.map((fraction) => Number(fraction.toFixed(4))).join(' ')} ]`;

export function explainHole(hole: BufferRegion, { pass, draws, required }: PassState): ConfigError {
  const where = describeRegion(hole, pass);
  const { destinationNodes } = pass.screen;
  const { location } = destinationNodes[0].compound;
  const here = draws.filter(({ spec }) => rectsOverlap(spec.rect, hole.rect));
  const lost = here.find((drawn) => !hole.layers.some((layer) => includesLayer(layer, drawn.layer)));
  if (lost) {
    const { node } = lost.spec.compound;
    const unfed = destinationNodes
      .flatMap(listNodes)
      .flatMap(({ inputs }) => inputs)
      .find(({ candidates }) => candidates.length === 0);
    const hint = unfed ? `; input frame "${unfed.frame.name}" has no output` : '';
    return new ConfigError(
      `what ${describeCompound(node)} draws never reaches ${where}${hint}`,
      node.compound.location,
    );
  }
  if (here.length === 0) return new ConfigError(`no compound draws ${where}`, location);
  const specs = here.map(({ spec }) => spec);
  return new ConfigError(describeGap(specs, required, where), location);
}

function describeRegion({ rect }: BufferRegion, pass: EyePass): string {
  const picture = `channel "${pass.screen.name}"${pass.eye === 'cyclop' ? '' : ` for the ${pass.eye} eye`}`;
  if (areaOf(rect) === areaOf(pass.rect)) return picture;
  const [x, y] = toUnitRect(pass.rect, rect);
  return `viewport ${formatFractions([x[0], y[0], x[1] - x[0], y[1] - y[0]])} of ${picture}`;
}

const includesLayer = (layer: BufferLayer, drawn: BufferLayer): boolean =>
  layer.grid === drawn.grid &&
  (layer.kind === 'whole' ||
    (layer.kind === drawn.kind &&
      layer.cover.some(([from, to]) => from <= drawn.cover[0][0] && to >= drawn.cover[0][1])));

function describeGap(specs: DrawSpec[], required: RequiredLayers, where: string): string {
  for (const kind of CONTENT_KINDS.filter((each) => (each === 'opaque' ? required.opaque : required.blended))) {
    const gap = findGap(specs.filter((spec) => drawsKind(spec, kind)).map(({ range }) => range));
    const what = required.opaque ? ` of the ${kind} content` : '';
    if (gap) return `the ranges leave a gap: no compound draws ${formatFractions(gap)}${what} for ${where}`;
  }
  return `the parts drawn for ${where} do not add up to one picture: check their pixel, zoom, range and transparency keys`;
}

function findGap(ranges: Pair[]): Pair | undefined {
  let end = 0;
  for (const [from, to] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (from >= end + EDGE_TOLERANCE) return [end, from];
    end = Math.max(end, to);
  }
  return end + EDGE_TOLERANCE <= 1 ? [end, 1] : undefined;
}
