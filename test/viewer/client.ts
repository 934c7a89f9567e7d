import { once } from 'node:events';
import { WebSocket } from 'ws';

/** Speaks the page's protocol. `next` takes the oldest unread message that fits, with any picture that came with it. */
export async function connect(url, options) {
  const socket = new WebSocket(url, options);
  const unread = [];
  let announced;
  socket.on('message', (data, isBinary) => {
    const news = isBinary ? { ...announced, picture: data } : JSON.parse(data);
    if (news.attached && !isBinary) announced = news;
    else unread.push(news);
  });
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');

  const send = (request) => socket.send(JSON.stringify(request));
  async function next(type, fits = () => true) {
    for (;;) {
      const index = unread.findIndex((news) => news.type === type && fits(news));
      if (index >= 0) return unread.splice(index, 1)[0];
      await once(socket, 'message');
    }
  }
  function ask(topic, asks) {
    send({ type: 'question', id: 1, topic, asks });
    return next('answer');
  }
  return { socket, unread, closed, send, next, ask };
}
