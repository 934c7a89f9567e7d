import { signal } from '@preact/signals';
import { clamp } from '../../../common/math.ts';
import { PIXEL_RATIO_MAX } from '../../limits.ts';
import { coverView, withSceneUp } from '../../navigation.ts';
import { fitInside } from '../format.ts';
import { wallSize } from './cluster.ts';
import { call } from './connection.ts';
import { notifyError, notify } from './notices.ts';
import { serverInfo } from './scene.ts';
import { sceneUp, viewpoint } from './view.ts';

const ANTIALIAS_SAMPLES = 4;
const DOWNLOAD_MS_MAX = 60_000;

/** Without a size, a picture has the viewport's. */
export const pictureSize = signal<[number, number]>();
export const antialias = signal(false);
export const savingPicture = signal(false);

function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS_MAX);
}

export async function savePicture(): Promise<void> {
  const current = viewpoint.peek();
  if (!current) return;
  const [chosen, shape] = [pictureSize.peek(), wallSize.peek()];
  const size = chosen ? fitInside(chosen, shape) : current.size;
  // Points and lines keep the share of the picture that they have on the screen.
  const enlargement = Math.min(size[0] / current.size[0], size[1] / current.size[1]);
  const pixelRatio = clamp((current.pixelRatio ?? 1) * enlargement, 1, PIXEL_RATIO_MAX);
  savingPicture.value = true;
  try {
    const { picture } = await call('picture', {
      viewpoint: { ...current, size, pixelRatio, camera: coverView(current.camera, current.size, size) },
      samples: antialias.peek() ? ANTIALIAS_SAMPLES : 1,
    });
    if (picture) download(new Blob([picture], { type: 'image/png' }), `${serverInfo.peek().title}.png`);
  } catch (error) {
    notifyError(error);
  }
  savingPicture.value = false;
}

export function saveScene(): void {
  const current = viewpoint.peek();
  if (!current) return;
  const camera = withSceneUp(current.camera, sceneUp.peek());
  call('save', { camera, step: current.step }).then(({ result: { still, film } }) => {
    const files = `${still}${film ? `, and the film as ${film}` : ''}`;
    notify('good', `Saved on the server as ${files}\nRender it with --size ${current.size.join('x')}`, { stays: true });
  }, notifyError);
}
