import { computed, signal } from '@preact/signals';
import { clamp } from '../../../common/math.ts';
import { centreOn } from '../../navigation.ts';
import type { PickResult, Viewpoint } from '../../protocol.ts';
import { call } from './connection.ts';
import { notifyError } from './notices.ts';
import { graph, select } from './scene.ts';
import { animateCameraTo, step, viewpoint } from './view.ts';

/** A place in the picture, as fractions of its width and height from the top left. */
export type PicturePosition = [number, number];

/** The last surface that was clicked, where, and in which view. */
export const picked = signal<PickResult & { place: PicturePosition; viewpoint: Viewpoint }>();

// After an edit or at another time step, the surface and its value may be others.
computed(() => `${graph.value.version} ${step.value}`).subscribe(() => (picked.value = undefined));

export async function pickAt(place: PicturePosition, recentre: boolean): Promise<void> {
  const current = viewpoint.peek();
  if (!current) return;
  const [x, y] = current.size.map((side, axis) => clamp(Math.floor(place[axis] * side), 0, side - 1));
  try {
    const { result: hit } = await call('pick', { viewpoint: current, pixel: [x, y] });
    picked.value = hit && { ...hit, place, viewpoint: current };
    if (hit) select([hit.node], hit.partPath === undefined ? [] : [hit.partPath]);
    if (hit && recentre) animateCameraTo(centreOn(current.camera, hit.point));
  } catch (error) {
    notifyError(error);
  }
}
