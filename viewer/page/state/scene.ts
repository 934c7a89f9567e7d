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
import { pointerDown, pressCount } from './pointer.ts';
import { connection, listen, send } from './connection.ts';
import { notify } from './notices.ts';

/** Locks are released this long after the last edit, so that a run of key presses keeps them. */
const RELEASE_MS = 1000;
/** Someone who stops in the middle of typing keeps the lock this long. */
const TYPING_RELEASE_MS = 60_000;

const replica = new OptimisticScene();
export const graph = signal(replica.graph);
export const presence = signal({ self: replica.self, peers: replica.peers, owners: replica.owners });
export const serverInfo = signal({ title: '', colormaps: [] as readonly string[], background: [0, 0, 0] });
export const settings = computed(() => graph.value.settings);

export const history = signal({ canUndo: false, canRedo: false });
/** Whether some of this browser's edits still wait for the server's answer. */
export const unconfirmed = signal(false);

export const selectedIds = signal<NodeId[]>([]);
/** The selected nodes that still exist, or else the first node. */
export const selection = computed(() => {
  const find = (ids: readonly NodeId[]) => ids.flatMap((id) => graph.value.nodes.get(id) ?? []);
  const nodes = find(selectedIds.value);
  return nodes.length > 0 ? nodes : find(graph.value.node(ROOT).children.slice(0, 1));
});
/** The paths of the selected parts of the selected node. */
export const selectedParts = signal<string[]>([]);

export function select(ids: NodeId[], parts: string[] = []): void {
  batch(() => {
    selectedIds.value = ids;
    selectedParts.value = parts;
  });
}

/** Set while this browser holds locks: the press in which it last edited, or that it is typing. */
const activity = signal<{ press: number } | { typing: true }>();

/** Makes edits together, as one step of undo. A drag or a run of key presses on one control is one step too. */
export function edit(...edits: Edit[]): void {
  if (connection.peek() !== 'open' || edits.length === 0) return;
  if (new Blob([JSON.stringify({ type: 'edit', edits, continues: false })]).size > MESSAGE_BYTES_MAX) {
    return notify('bad', 'That change is too large to send. Make it in the scene file.');
  }
  const [last, press] = [activity.peek(), pressCount.peek()];
  send(replica.propose(edits, last && 'press' in last && last.press === press));
  batch(() => {
    // The first node stays selected when an edit makes another the first.
    selectedIds.value = selection.peek().map(({ id }) => id);
    graph.value = replica.graph;
    unconfirmed.value = true;
    activity.value = { press };
  });
}

export const setState = (id: NodeId, state: Change<NodeState>): void => edit({ op: 'set', id, state });
export const setSettings = (change: Change<SceneSettings>): void => edit({ op: 'settings', settings: change });

export function startTyping(lock: LockKey): void {
  send({ type: 'lock', lock });
  activity.value = { typing: true };
}

export function release(): void {
  activity.value = undefined;
  send({ type: 'release' });
}

export function stepHistory(type: 'undo' | 'redo'): void {
  if (connection.peek() !== 'open') return;
  release();
  send({ type });
}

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
  const current = activity.value;
  const isDragging = current && 'press' in current && pointerDown.value && current.press === pressCount.value;
  if (!current || isDragging) return undefined;
  const timer = setTimeout(release, 'typing' in current ? TYPING_RELEASE_MS : RELEASE_MS);
  return () => clearTimeout(timer);
});

effect(() => {
  if (unconfirmed.value && ['lost', 'ended'].includes(connection.value))
    notify('bad', 'The connection broke before the server had confirmed your last changes. They may be lost.', {
      stays: true,
    });
});

listen((message) => {
  switch (message.type) {
    case 'welcome':
      serverInfo.value = message;
      document.title = `${message.title} – sortlast`;
      return;
    case 'history':
      history.value = message;
      if (message.refusal) notify('bad', message.refusal);
      return;
    case 'snapshot':
    case 'operations':
    case 'editResult':
    case 'presence':
      replica.receive(message);
      batch(() => {
        graph.value = replica.graph;
        unconfirmed.value = replica.hasPending;
        if (message.type === 'snapshot') history.value = { canUndo: false, canRedo: false };
        const { self, peers, owners } = replica;
        if (message.type === 'presence') presence.value = { self, peers, owners };
      });
      if (message.type === 'editResult' && message.refusal) notify('bad', `${message.refusal} Your change was undone.`);
      return;
    default:
  }
});
