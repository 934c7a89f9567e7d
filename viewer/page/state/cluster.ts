import { signal } from '@preact/signals';
import type { ClusterMessage, EventMessage } from '../../protocol.ts';
import { listen } from './connection.ts';
import { notify } from './notices.ts';

const EVENTS_KEPT = 20;

export const cluster = signal<ClusterMessage>();
/** The newest first. */
export const events = signal<(EventMessage & { at: Date })[]>([]);

listen((news) => {
  if (news.type === 'cluster') cluster.value = news;
  if (news.type !== 'event') return;
  events.value = [{ ...news, at: new Date() }, ...events.peek()].slice(0, EVENTS_KEPT);
  notify(news.kind === 'joined' ? 'good' : 'bad', news.message);
});
