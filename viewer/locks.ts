import type { Edit, NodeId, SceneGraph } from '../library/replica.ts';
import type { PeerId } from './protocol.ts';

/** What can have an owner: a node, or one of the scene's settings. */
export type LockKey = `${'node' | 'setting'}:${string}`;

export const nodeLock = (id: NodeId): LockKey => `node:${id}`;
export const settingLock = (key: string): LockKey => `setting:${key}`;
export const peerName = (peer: PeerId): string => `Viewer ${peer}`;

/** What an edit must own. Moving or deleting a node takes all that is below it from under other people's hands. */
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
