import { computed, signal } from '@preact/signals';
import type { ClusterMessage, EventMessage, PeerId } from '../../protocol.ts';
import { listen } from './connection.ts';
import { notify } from './notices.ts';

const EVENTS_KEPT = 20;

export const cluster = signal<ClusterMessage>();
/** The size of the config's joined picture, whose proportions every picture keeps. Undefined without a config. */
export const wallSize = computed(() => cluster.value?.wall?.size);
/** Whose camera the wall follows. */
export const steeringPeer = signal<PeerId>();
/** The newest first. */
export const events = signal<(EventMessage & { at: Date })[]>([]);

listen((message) => {
  if (message.type === 'cluster') cluster.value = message;
  if (message.type === 'steering') steeringPeer.value = message.peer;
  if (message.type !== 'event') return;
  events.value = [{ ...message, at: new Date() }, ...events.peek()].slice(0, EVENTS_KEPT);
  notify(message.kind === 'joined' ? 'good' : 'bad', message.message);
});
