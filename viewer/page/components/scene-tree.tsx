import { Box, ChevronDown, ChevronRight, Cloud, Code, Eye, EyeOff, Film, Folder, FolderPlus } from 'lucide-preact';
import { Ruler, Signpost, Split, type LucideIcon } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { clamp } from '../../../common/math.ts';
import { ROOT, type NodeContent, type NodeId, type SceneNode } from '../../../library/replica.ts';
import { nodeLock } from '../../locks.ts';
import { toHexColor, percentText } from '../format.ts';
import { edit, graph, displayName, otherLockOwner, selected, selectedId, setState } from '../state/scene.ts';
import { Button } from './controls.tsx';
import { OwnerBadge, Section } from './section.tsx';

/** Long lists show this many rows at a time. */
const ROWS_AT_ONCE = 100;
const UNFOLDED_CHILDREN_MAX = 12;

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

function isAncestor(id: NodeId, node: SceneNode | undefined): boolean {
  return node?.parent !== undefined && (node.parent === id || isAncestor(id, graph.value.node(node.parent)));
}

function Row({ node }: { node: SceneNode }) {
  const { id, state, children } = node;
  const [open, setOpen] = useState(graph.value.nodes.size <= ROWS_AT_ONCE && children.length <= UNFOLDED_CHILDREN_MAX);
  const ref = useRef<HTMLDivElement>(null);
  const [current, holdsCurrent] = [selected.value?.id === id, isAncestor(id, selected.value)];
  useEffect(() => {
    if (holdsCurrent) setOpen(true);
  }, [holdsCurrent]);
  useEffect(() => {
    const [row, tree] = [ref.current, ref.current?.closest('.tree')];
    if (!current || !row || !tree) return;
    // Only the tree scrolls. On a narrow screen, scrollIntoView would take the picture out of sight.
    tree.scrollTop = clamp(tree.scrollTop, row.offsetTop + row.offsetHeight - tree.clientHeight, row.offsetTop);
  }, [current]);

  const [name, Icon, visible] = [displayName(node), ICONS[node.content.kind], state.visible !== false];
  return (
    <li class={visible ? undefined : 'hidden'}>
      <div ref={ref} class="row" aria-current={current}>
        <span class="fold">
          {children.length > 0 && (
            <Button
              bare
              label={`${open ? 'Fold' : 'Unfold'} ${name}`}
              icon={open ? ChevronDown : ChevronRight}
              onClick={() => setOpen(!open)}
            />
          )}
        </span>
        <button class="name" onClick={() => (selectedId.value = id)}>
          <Icon style={{ color: state.color && toHexColor(state.color) }} />
          <span>{name}</span>
        </button>
        <OwnerBadge lock={nodeLock(id)} />
        {(state.opacity ?? 1) < 1 && <span class="reading">{percentText(state.opacity ?? 1)}</span>}
        <Button
          bare
          label={`${visible ? 'Hide' : 'Show'} ${name}`}
          icon={visible ? Eye : EyeOff}
          disabled={otherLockOwner(nodeLock(id)) !== undefined}
          onClick={() => setState(id, { visible: visible ? false : null })}
        />
      </div>
      {open && children.length > 0 && <Rows parent={node} />}
    </li>
  );
}

function Rows({ parent }: { parent: SceneNode }) {
  const [count, setCount] = useState(ROWS_AT_ONCE);
  const left = parent.children.length - count;
  return (
    <ul>
      {parent.children.slice(0, count).map((id) => (
        <Row key={id} node={graph.value.node(id)} />
      ))}
      {left > 0 && (
        <li>
          <Button label={`${left} more`} onClick={() => setCount(count + ROWS_AT_ONCE)} />
        </li>
      )}
    </ul>
  );
}

function addGroup(): void {
  const id = `group-${crypto.getRandomValues(new Uint32Array(2)).join('-')}`;
  edit({ op: 'create', id, parent: ROOT, content: { kind: 'group' }, state: { name: 'New group' } });
  selectedId.value = id;
}

export const SceneTree = () => (
  <Section title="Nodes" actions={<Button bare label="Add a group" icon={FolderPlus} onClick={addGroup} />}>
    <div class="tree">
      <Rows parent={graph.value.node(ROOT)} />
    </div>
    {graph.value.nodes.size === 1 && <p class="hint">The scene is empty.</p>}
  </Section>
);
