// Says why a part of a picture would be missing.
import { areaOf } from '../../common/geometry.ts';
import { toUnitRect, EDGE_TOLERANCE, rectsOverlap } from '../unit-rect.ts';
import type { Pair } from '../config/model.ts';
import { ConfigError } from '../config-error.ts';
import type { BufferRegion } from './channel-buffer.ts';
import type { Drawing, PassDraws } from './draws.ts';
import type { EyePass } from './active-compounds.ts';
import type { BufferLayer } from './layers.ts';
import { listNodes, describeCompound, drawsKind, CONTENT_KINDS } from './compound-tree.ts';

const short = (fraction: number): number => Number(fraction.toFixed(4));

function describePlace({ rect }: BufferRegion, pass: EyePass): string {
  const picture = `channel "${pass.screen.name}"${pass.eye === 'cyclop' ? '' : ` for the ${pass.eye} eye`}`;
  if (areaOf(rect) === areaOf(pass.rect)) return picture;
  const [x, y] = toUnitRect(pass.rect, rect);
  return `viewport [ ${[x[0], y[0], x[1] - x[0], y[1] - y[0]].map(short).join(' ')} ] of ${picture}`;
}

function firstGap(ranges: Pair[]): Pair | undefined {
  let reach = 0;
  for (const [from, to] of ranges.toSorted((a, b) => a[0] - b[0])) {
    if (from > reach + EDGE_TOLERANCE) return [reach, from];
    reach = Math.max(reach, to);
  }
  return reach < 1 ? [reach, 1] : undefined;
}

const holds = (layer: BufferLayer, drawn: BufferLayer): boolean =>
  layer.grid === drawn.grid &&
  (layer.kind === 'whole' ||
    (layer.kind === drawn.kind &&
      layer.cover.some(([from, to]) => from <= drawn.cover[0][0] && to >= drawn.cover[0][1])));

export function explainHole(hole: BufferRegion, pass: EyePass, draws: PassDraws): ConfigError {
  const where = describePlace(hole, pass);
  const [top] = pass.screen.destinationNodes;
  const here = draws.drawings.filter(({ order }) => rectsOverlap(order.rect, hole.rect));
  const lost = here.find((drawing) => !hole.layers.some((layer) => holds(layer, drawing.layer)));
  if (lost) {
    const { node: branch } = lost.order.job;
    const unfed = pass.screen.destinationNodes
      .flatMap(listNodes)
      .flatMap(({ inputs }) => inputs)
      .find(({ candidates }) => candidates.length === 0);
    const hint = unfed ? `; input frame "${unfed.frame.name}" has no output` : '';
    return new ConfigError(
      `what ${describeCompound(branch)} draws never reaches ${where}${hint}`,
      branch.compound.place,
    );
  }
  if (here.length === 0) return new ConfigError(`no compound draws ${where}`, top.compound.place);
  return new ConfigError(describeGap(here, draws, where), top.compound.place);
}

function describeGap(drawings: Drawing[], { ledger: { needs } }: PassDraws, where: string): string {
  const needed = CONTENT_KINDS.filter((kind) => (kind === 'opaque' ? needs.opaque : needs.ordered));
  for (const kind of needed) {
    const orders = drawings.map(({ order }) => order).filter((order) => drawsKind(order, kind));
    const gap = firstGap(orders.map(({ range }) => range));
    const what = needs.opaque ? ` of the ${kind} content` : '';
    if (gap) return `the ranges leave a gap: no compound draws [ ${gap.map(short).join(' ')} ]${what} for ${where}`;
  }
  return `the parts drawn for ${where} do not add up to one picture: check their pixel, zoom, range and transparency keys`;
}
