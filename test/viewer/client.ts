import { once } from 'node:events';
import { WebSocket } from 'ws';
import { CAMERA } from './test-scene.ts';

export const VIEWPOINT = { camera: CAMERA, size: [96, 64], step: 0, tint: false };
export const viewMessage = (serial, more) => ({
  type: 'view',
  serial,
  frame: 0,
  viewpoint: VIEWPOINT,
  timeline: true,
  ...more,
});

/** Speaks the page's protocol. `next` takes the oldest unread message that fits, with any picture that came with it. */
export async function connect(url, options) {
  const socket = new WebSocket(url, options);
  const unread = [];
  let announced;
  socket.on('message', (data, isBinary) => {
    const message = isBinary ? { ...announced, picture: data } : JSON.parse(data);
    if (message.attached && !isBinary) announced = message;
    else unread.push(message);
  });
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');

  const send = (request) => socket.send(JSON.stringify(request));
  async function next(type, fits = () => true) {
    for (;;) {
      const index = unread.findIndex((message) => message.type === type && fits(message));
      if (index >= 0) return unread.splice(index, 1)[0];
      await once(socket, 'message');
    }
  }
  function call(method, params) {
    send({ type: 'call', id: 1, method, params });
    return next('reply');
  }
  return { socket, unread, closed, send, next, call };
}
