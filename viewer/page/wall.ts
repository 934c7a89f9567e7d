// The page of one display of a wall. It decodes each frame, and shows it when the server says that all have.
import { effect } from '@preact/signals';
import { messageOf } from '../../common/errors.ts';
import { connect, connection, listen, send } from './state/connection.ts';

const canvas = document.createElement('canvas');
const status = document.createElement('p');
document.body.append(canvas, status);
document.title = `${new URLSearchParams(location.search).get('display')} – sortlast`;
document.onclick = () => void document.documentElement.requestFullscreen();

/** The back buffer: the next picture, or why there is none. */
let next: ImageBitmap | string = '';

listen(async (message, picture) => {
  if (message.type === 'wallFrame') {
    next = picture
      ? await createImageBitmap(picture, { colorSpaceConversion: 'none' }).catch(messageOf)
      : (message.problem ?? '');
    send({ type: 'ready', frame: message.frame });
  } else if (message.type === 'swap') {
    const bitmap = typeof next === 'string' ? null : next;
    if (bitmap) Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext('bitmaprenderer')?.transferFromImageBitmap(bitmap);
    canvas.dataset.frame = String(message.frame);
    status.textContent = typeof next === 'string' ? next : '';
  }
});

effect(() => {
  status.textContent = ['open', 'connecting'].includes(connection.value) ? '' : 'The server cannot be reached.';
});
connect();
