import { Box, Cloud, Code, Eye, Film, Focus, Folder, FolderPlus } from 'lucide-preact';
import { Ruler, Signpost, Split, type LucideIcon } from 'lucide-preact';
import { ROOT, type NodeContent, type SceneNode } from '../../../library/replica.ts';
import { nodeLock } from '../../locks.ts';
import { showAll, showAlone } from '../../tree-edits.ts';
import { toHexColor, percentText } from '../format.ts';
import { edit, graph, displayName, otherLockOwner, select, selection, setState } from '../state/scene.ts';
import { Button } from './controls.tsx';
import { OwnerBadge, Section } from './section.tsx';
import { Tree, type RowLook, type TreeItem } from './tree.tsx';

interface NodeItem extends TreeItem<NodeItem> {
  node: SceneNode;
}

const ICONS: Record<NodeContent['kind'], LucideIcon> = {
  group: Folder,
  model: Box,
  volume: Cloud,
  sequence: Film,
  switch: Split,
  lod: Ruler,
  billboard: Signpost,
  custom: Code,
};

const listChildren = ({ children }: SceneNode): NodeItem[] =>
  children.map((key) => {
    const node = graph.value.node(key);
    return { key, node, name: displayName(node), children: listChildren(node) };
  });

function describeNode({ node: { id, state, content } }: NodeItem): RowLook {
  const [Icon, { opacity = 1 }] = [ICONS[content.kind], state];
  return {
    visible: state.visible !== false,
    locked: otherLockOwner(nodeLock(id)) !== undefined,
    icon: <Icon style={{ color: state.color && toHexColor(state.color) }} />,
    badges: (
      <>
        <OwnerBadge lock={nodeLock(id)} />
        {opacity < 1 && <span class="reading">{percentText(opacity)}</span>}
      </>
    ),
  };
}

function addGroup(): void {
  const id = `group-${crypto.getRandomValues(new Uint32Array(2)).join('-')}`;
  edit({ op: 'create', id, parent: ROOT, content: { kind: 'group' }, state: { name: 'New group' } });
  select([id]);
}

export function SceneTree() {
  const ids = selection.value.map(({ id }) => id);
  const actions = (
    <>
      <Button
        bare
        label="Show the selected nodes alone"
        icon={Focus}
        disabled={ids.length === 0}
        onClick={() => edit(...showAlone(graph.value, ids))}
      />
      <Button bare label="Show all nodes" icon={Eye} onClick={() => edit(...showAll(graph.value))} />
      <Button bare label="Add a group" icon={FolderPlus} onClick={addGroup} />
    </>
  );
  return (
    <Section title="Nodes" actions={actions}>
      <Tree
        what="nodes"
        roots={listChildren(graph.value.node(ROOT))}
        selected={ids}
        describe={describeNode}
        onSelect={select}
        onShow={({ key }, visible) => setState(key, { visible: visible ? null : false })}
      />
      {graph.value.nodes.size === 1 && <p class="hint">The scene is empty.</p>}
    </Section>
  );
}
