import { signal } from '@preact/signals';
import { clamp } from '../../../common/math.ts';
import type { Camera } from '../../../common/view.ts';
import { centreOn } from '../../navigation.ts';
import type { PickResult } from '../../protocol.ts';
import { call } from './connection.ts';
import { notifyError } from './notices.ts';
import { select } from './scene.ts';
import { animateCameraTo, viewpoint } from './view.ts';

/** A place in the picture, as fractions of its width and height from the top left. */
export type PicturePosition = [number, number];

/** The last surface that was clicked, where, and with which camera. */
export const picked = signal<PickResult & { place: PicturePosition; camera: Camera }>();

export async function pickAt(place: PicturePosition, recentre: boolean): Promise<void> {
  const current = viewpoint.peek();
  if (!current) return;
  const [x, y] = current.size.map((side, axis) => clamp(Math.floor(place[axis] * side), 0, side - 1));
  try {
    const { result: hit } = await call('pick', { viewpoint: current, pixel: [x, y] });
    picked.value = hit && { ...hit, place, camera: current.camera };
    if (hit) select([hit.node], hit.partPath === undefined ? [] : [hit.partPath]);
    if (hit && recentre) animateCameraTo(centreOn(current.camera, hit.point));
  } catch (error) {
    notifyError(error);
  }
}
