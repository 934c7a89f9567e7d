import type { Edit, NodeId, SceneGraph } from '../library/replica.ts';
import type { PeerId } from './protocol.ts';

/** Names what can be locked: a node, or one of the scene's settings. */
export type LockKey = `${'node' | 'setting'}:${string}`;

export const nodeLock = (id: NodeId): LockKey => `node:${id}`;
export const settingLock = (key: string): LockKey => `setting:${key}`;
export const peerName = (peer: PeerId): string => `Viewer ${peer}`;

/** Moving or deleting a node affects its whole subtree, so it needs the lock of every node in it. */
export function requiredLocks(edit: Edit, graph: SceneGraph): LockKey[] {
  switch (edit.op) {
    case 'create':
    case 'set':
      return [nodeLock(edit.id)];
    case 'reparent':
    case 'delete':
      return graph.subtree(edit.id).map(({ id }) => nodeLock(id));
    case 'settings':
      return Object.keys(edit.settings).map(settingLock);
  }
}
