// The shared scene, and this browser's edits to it.
import { batch, computed, effect, signal } from '@preact/signals';
import {
  ROOT,
  type Change,
  type Edit,
  type NodeId,
  type NodeState,
  type SceneNode,
  type SceneSettings,
} from '../../../library/replica.ts';
import { MESSAGE_BYTES_MAX } from '../../limits.ts';
import type { PeerId } from '../../protocol.ts';
import { OptimisticScene } from '../../optimistic-scene.ts';
import type { LockKey } from '../../locks.ts';
import { pointerDown } from './pointer.ts';
import { connection, listen, send } from './connection.ts';
import { notify } from './notices.ts';

/** Locks are released this long after the last edit, so that a run of key presses keeps them. */
const RELEASE_MS = 1000;

const replica = new OptimisticScene();
export const graph = signal(replica.graph);
export const presence = signal({ self: replica.self, peers: replica.peers, owners: replica.owners });
export const serverInfo = signal({ title: '', colormaps: [] as readonly string[], background: [0, 0, 0] });
export const settings = computed(() => graph.value.settings);

export const selectedId = signal<NodeId>();
export const selected = computed(() => graph.value.nodes.get(selectedId.value ?? graph.value.node(ROOT).children[0]));

/** How many edits were made since the last release. */
const editCount = signal(0);

export function edit(change: Edit): void {
  if (connection.peek() !== 'open') return;
  if (new Blob([JSON.stringify({ type: 'edit', edit: change })]).size > MESSAGE_BYTES_MAX) {
    return notify('bad', 'That change is too large to send. Make it in the scene file.');
  }
  send(replica.propose(change));
  graph.value = replica.graph;
  editCount.value++;
}

export const setState = (id: NodeId, state: Change<NodeState>): void => edit({ op: 'set', id, state });
export const setSettings = (change: Change<SceneSettings>): void => edit({ op: 'settings', settings: change });

/** Who holds a lock, unless nobody or this browser does. */
export function otherLockOwner(lock: LockKey): PeerId | undefined {
  const owner = presence.value.owners.get(lock);
  return owner === presence.value.self ? undefined : owner;
}

export function displayName({ id, state, content }: SceneNode): string {
  if (state.name) return state.name;
  if (id === ROOT) return 'Scene';
  const path = 'path' in content ? content.path : 'module' in content ? content.module : '';
  return path.split(/[\\/]/).at(-1) || content.kind;
}

effect(() => {
  if (editCount.value === 0 || pointerDown.value) return undefined;
  const timer = setTimeout(() => {
    editCount.value = 0;
    send({ type: 'release' });
  }, RELEASE_MS);
  return () => clearTimeout(timer);
});

listen((message) => {
  switch (message.type) {
    case 'welcome':
      serverInfo.value = message;
      document.title = `${message.title} – sortlast`;
      return;
    case 'snapshot':
    case 'operations':
    case 'editResult':
    case 'presence':
      replica.receive(message);
      batch(() => {
        graph.value = replica.graph;
        const { self, peers, owners } = replica;
        if (message.type === 'presence') presence.value = { self, peers, owners };
      });
      if (message.type === 'editResult' && message.refusal) notify('bad', `${message.refusal} Your change was undone.`);
      return;
    default:
  }
});
