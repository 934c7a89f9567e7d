import { Trash2 } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { selectedChild, type Change, type NodeState, type SceneNode } from '../../../library/replica.ts';
import type { NodeDetails } from '../../protocol.ts';
import { nodeLock } from '../../locks.ts';
import { applyPreset, PRESETS, simplify } from '../../transfer-points.ts';
import { deleteNodes } from '../../tree-edits.ts';
import { percentText } from '../format.ts';
import { call, connection } from '../state/connection.ts';
import { edit, graph, displayName, setState } from '../state/scene.ts';
import { Appearance, chooseArray } from './appearance.tsx';
import { CategoriesSection } from './categories-section.tsx';
import { NodeClipSection } from './clip-section.tsx';
import { Button, ColorInput, Field, Select, Slider, Toggle } from './controls.tsx';
import { GridSection } from './grid-section.tsx';
import { PartsSection } from './parts-section.tsx';
import { Placement } from './placement.tsx';
import { Section } from './section.tsx';
import { TransferEditor } from './transfer-editor.tsx';

interface NodeProps {
  node: SceneNode;
}

/** Fetches what the server knows of a node's files. One call is in progress at a time, however fast the node changes. */
function useNodeDetails({ id, state }: SceneNode): NodeDetails | undefined {
  const [details, setDetails] = useState<NodeDetails>();
  const lastCall = useRef(Promise.resolve());
  useEffect(() => {
    let wanted = true;
    lastCall.current = lastCall.current
      .then(async () => {
        if (wanted) setDetails((await call('inspect', { node: id })).result);
      })
      // The node has just been deleted, or the connection is down. The page shows either without a notice.
      .catch(() => undefined);
    return () => (wanted = false);
  }, [id, state, connection.value]);
  return details;
}

function Transfer({ node: { id, state }, volume }: NodeProps & Required<Pick<NodeDetails, 'volume'>>) {
  const points = state.transfer ?? simplify(volume.transfer);
  const setPoints = (transfer: typeof points) => setState(id, { transfer, unitDistance: volume.unitDistance });
  const own = { transfer: null, unitDistance: null, colormap: null, range: null };
  return (
    <Section title="Transfer function" lock={nodeLock(id)}>
      <TransferEditor {...volume} points={points} onChange={setPoints} />
      <div class="sides">
        {Object.entries(PRESETS).map(([name, opacities]) => (
          <Button label={name} onClick={() => setPoints(applyPreset(opacities, points, volume.range))} />
        ))}
        <Button label="File’s own" onClick={() => setState(id, own)} />
      </div>
      <Toggle label="Light by gradient" value={state.shaded ?? false} onChange={(shaded) => setState(id, { shaded })} />
    </Section>
  );
}

const DeleteButton = ({ nodes }: { nodes: SceneNode[] }) => (
  <Button
    bare
    label={nodes.length > 1 ? 'Delete the nodes' : 'Delete the node'}
    icon={Trash2}
    onClick={() => {
      const what = nodes.length > 1 ? `${nodes.length} nodes` : `“${displayName(nodes[0])}”`;
      if (confirm(`Delete ${what} for everyone? No file is touched.`))
        edit(
          ...deleteNodes(
            graph.peek(),
            nodes.map(({ id }) => id),
          ),
        );
    }}
  />
);

/** What several selected nodes can have changed together. */
export function SelectionSection({ nodes }: { nodes: SceneNode[] }) {
  const { visible = true, color = [1, 1, 1], opacity = 1 } = nodes[0].state;
  const setAll = (change: (node: SceneNode) => Change<NodeState>) =>
    edit(...nodes.map((node) => ({ op: 'set' as const, id: node.id, state: change(node) })));
  const recolor = (to: NodeState['color']) =>
    setAll((node) => (node.content.kind === 'model' ? { ...chooseArray(node, null), color: to } : { color: to }));
  return (
    <Section title={`${nodes.length} nodes`} actions={<DeleteButton nodes={nodes} />}>
      <Toggle label="Visible" value={visible} onChange={(on) => setAll(() => ({ visible: on ? null : false }))} />
      <Field label="Colour">
        <ColorInput label="Colour" value={color} onChange={recolor} />
      </Field>
      <Slider
        label="Opacity"
        value={opacity}
        text={percentText(opacity)}
        onChange={(to) => setAll(() => ({ opacity: to }))}
      />
    </Section>
  );
}

export function Inspector({ node }: NodeProps) {
  const { id, content, children } = node;
  const details = useNodeDetails(node);
  const counts = Object.entries(details?.counts ?? {}).filter(([, count]) => count > 0);
  return (
    <>
      <Section title={displayName(node)} lock={nodeLock(id)} actions={<DeleteButton nodes={[node]} />}>
        <p class="hint">
          {[content.kind, ...counts.map(([what, count]) => `${count.toLocaleString()} ${what}`)].join(' · ')}
        </p>
        {content.kind === 'switch' && (
          <Select
            label="Shows"
            value={String(selectedChild(node))}
            choices={children.map((child, index) => ({
              value: String(index),
              label: displayName(graph.value.node(child)),
            }))}
            onChange={(index) => setState(id, { selected: Number(index) })}
          />
        )}
        {/* A custom renderer chooses its own colours and opacity. */}
        {details && (content.kind !== 'custom' || children.length > 0) && <Appearance node={node} details={details} />}
      </Section>
      {details?.volume && <Transfer node={node} volume={details.volume} />}
      {details?.categories && <CategoriesSection node={node} categories={details.categories} />}
      {details?.grid && <GridSection node={node} arrays={details.arrays} grid={details.grid} />}
      {details && <PartsSection node={node} partTree={details.partTree} />}
      {details && <NodeClipSection node={node} details={details} />}
      <Placement node={node} />
    </>
  );
}
