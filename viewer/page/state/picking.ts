import { signal } from '@preact/signals';
import type { Camera } from '../../../common/view.ts';
import { centreOn } from '../../navigation.ts';
import type { PickResult } from '../../protocol.ts';
import { call } from './connection.ts';
import { notifyError } from './notices.ts';
import { selectedId } from './scene.ts';
import { animateCameraTo, viewpoint } from './view.ts';

/** A place in the picture, as shares of its width and height from the top left. */
export type PicturePosition = [number, number];

/** The last surface that was clicked, where, and with which camera. */
export const picked = signal<PickResult & { place: PicturePosition; camera: Camera }>();

export async function pickAt(place: PicturePosition, recentre: boolean): Promise<void> {
  const seen = viewpoint.peek();
  if (!seen) return;
  const [x, y] = seen.size.map((side, axis) => Math.min(Math.max(Math.floor(place[axis] * side), 0), side - 1));
  try {
    const { gets: hit } = await call('pick', { viewpoint: seen, pixel: [x, y] });
    picked.value = hit && { ...hit, place, camera: seen.camera };
    if (hit) selectedId.value = hit.node;
    if (hit && recentre) animateCameraTo(centreOn(seen.camera, hit.point));
  } catch (error) {
    notifyError(error);
  }
}
