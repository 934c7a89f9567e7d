// What a node's keys ask of its files. Each slice is a source of its own, so moving one leaves the others as they are.
import { vec3Of } from '../../common/geometry.ts';
import type { Derivation, DerivedSurface, Plane } from '../fields/derivation.ts';
import { listPlanes } from './clipping.ts';
import type { NodeContent, SceneNode } from './nodes.ts';

/** A node, or the edit that is about to create one. */
export type NodeLike = Pick<SceneNode, 'content' | 'state' | 'resolved'>;

const isSolid = (content: NodeContent): boolean => 'solid' in content && content.solid === true;

/** What the node asks for. A sequence that does not say shows each file as what it is. */
const kindShown = ({ content, state }: NodeLike) => (content.kind === 'sequence' ? state.as : content.kind);

const isConverted = ({ content, state }: NodeLike): boolean =>
  content.kind === 'sequence' ? state.as !== undefined : 'converted' in content && content.converted === true;

function derivationOf({ content, state }: NodeLike, surface: DerivedSurface): Derivation {
  const { threshold, displace, interpolation } = state;
  const mapsLabels = state.range || state.colormap || state.categories || state.log ? true : undefined;
  const colorsLabelsByValue = content.kind === 'sequence' || 'times' in content ? true : undefined;
  return { surface, threshold, displace, interpolation, mapsLabels, colorsLabelsByValue };
}

function listSections({ state: { slice, isosurface }, resolved }: NodeLike): DerivedSurface[] {
  const inFileSpace = ({ normal, offset }: Plane): Plane => {
    return { normal: vec3Of((axis) => normal[axis] * (resolved?.mirror?.[axis] ?? 1)), offset };
  };
  return [
    ...listPlanes(slice).map((plane) => ({ kind: 'slice', plane: inFileSpace(plane) }) as const),
    ...(isosurface ? [{ kind: 'isosurface', ...isosurface } as const] : []),
  ];
}

/** One for each asset that the node shows of a file. Undefined stands for the file as it is. */
export function listDerivations(node: NodeLike): (Derivation | undefined)[] {
  const { content, state } = node;
  const sections = listSections(node);
  if (sections.length > 0) return sections.map((surface) => derivationOf(node, surface));
  const isFiltered = isConverted(node) || state.threshold || state.displace;
  if (kindShown(node) === 'volume') return [isFiltered ? derivationOf(node, { kind: 'volume' }) : undefined];
  // The cut of a clipped solid needs the stored grid anyway, so its boundary comes from that one reading too.
  return [isFiltered || (state.clip && isSolid(content)) ? derivationOf(node, { kind: 'boundary' }) : undefined];
}

/** Whether the node shows the boundary of solid cells, or closed surfaces that `cap` asks to close. */
export function showsCuts(node: NodeLike, cap: boolean | undefined): boolean {
  const { content, state } = node;
  if (!('path' in content || content.kind === 'sequence')) return false;
  if (kindShown(node) === 'volume' || listSections(node).length > 0) return false;
  const hasCells =
    isSolid(content) || isConverted(node) || state.threshold !== undefined || state.displace !== undefined;
  return cap ?? hasCells;
}

export const cutDerivation = (node: NodeLike, plane: Plane, cap: boolean | undefined): Derivation =>
  derivationOf(node, { kind: 'cut', plane, cap });
