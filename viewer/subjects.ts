import type { Edit, NodeId, SceneGraph } from '../library/replica.ts';
import type { PeerId } from './protocol.ts';

/** What can have an owner: a node, or one of the scene's settings. */
export type Subject = `${'node' | 'setting'}:${string}`;

export const nodeSubject = (id: NodeId): Subject => `node:${id}`;
export const settingSubject = (key: string): Subject => `setting:${key}`;
export const peerName = (peer: PeerId): string => `Viewer ${peer}`;

/** What an edit must own. Moving or deleting a node takes all that is below it from under other people's hands. */
export function subjectsOf(edit: Edit, graph: SceneGraph): Subject[] {
  switch (edit.op) {
    case 'create':
    case 'set':
      return [nodeSubject(edit.id)];
    case 'reparent':
    case 'delete':
      return graph.subtree(edit.id).map(({ id }) => nodeSubject(id));
    case 'settings':
      return Object.keys(edit.settings).map(settingSubject);
  }
}
