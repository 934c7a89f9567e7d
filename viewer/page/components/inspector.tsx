import { Trash2, Undo2 } from 'lucide-preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { AXES, type Vec3 } from '../../../common/geometry.ts';
import type { SceneNode } from '../../../library/replica.ts';
import type { NodeDetails } from '../../protocol.ts';
import { nodeLock } from '../../locks.ts';
import { percentText } from '../format.ts';
import { call, connection } from '../state/connection.ts';
import { serverInfo, edit, graph, displayName, setState } from '../state/scene.ts';
import { sceneRadius } from '../state/view.ts';
import { Button, ColorInput, Field, NumberInput, Select, Slider, TextInput, Toggle } from './controls.tsx';
import { GridSection } from './grid-section.tsx';
import { Section } from './section.tsx';
import { TransferEditor } from './transfer-editor.tsx';

const PARENTS_LISTED_MAX = 200;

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

function Appearance({ node: { id, state, content }, details }: NodeProps & { details?: NodeDetails }) {
  const opacity = state.opacity ?? 1;
  return (
    <>
      {(details ? !details.volume : content.kind !== 'volume') && (
        <Field label="Colour">
          <ColorInput
            label="Colour"
            value={state.color ?? details?.color ?? [1, 1, 1]}
            onChange={(color) => setState(id, { color })}
          />
          {state.color && (
            <Button bare label="Use the file’s colours" icon={Undo2} onClick={() => setState(id, { color: null })} />
          )}
        </Field>
      )}
      <Slider
        label="Opacity"
        value={opacity}
        text={percentText(opacity)}
        onChange={(value) => setState(id, { opacity: value })}
      />
      {details?.mapped && (
        <Select
          label="Colour map"
          value={typeof state.colormap === 'string' ? state.colormap : ''}
          choices={[
            { value: '', label: Array.isArray(state.colormap) ? 'its own colours' : 'default' },
            ...serverInfo.value.colormaps,
          ]}
          onChange={(name) => setState(id, { colormap: name || null })}
        />
      )}
      {(details?.mapped || details?.volume) && (
        <Toggle label="Logarithmic" value={!!state.log} onChange={(on) => setState(id, { log: on || null })} />
      )}
      {details?.mapped && (
        <Toggle
          label="Centre on zero"
          value={!!state.symmetric}
          onChange={(on) => setState(id, { symmetric: on || null })}
        />
      )}
    </>
  );
}

const Transfer = ({ node: { id, state }, volume }: NodeProps & Required<Pick<NodeDetails, 'volume'>>) => (
  <Section title="Transfer function" lock={nodeLock(id)}>
    <TransferEditor
      {...volume}
      points={state.transfer ?? volume.transfer}
      onChange={(transfer) => setState(id, { transfer, unitDistance: volume.unitDistance })}
    />
    <Select
      label="Start over"
      value=""
      choices={[{ value: '', label: 'from a colour map…' }, ...serverInfo.value.colormaps]}
      onChange={(colormap) => setState(id, { colormap, transfer: null })}
    />
    <Toggle label="Light by gradient" value={state.shaded ?? false} onChange={(shaded) => setState(id, { shaded })} />
  </Section>
);

function Placement({ node }: NodeProps) {
  const { id, state } = node;
  const translate = state.translate ?? [0, 0, 0];
  const subtree = new Set(graph.value.subtree(id));
  const groups = [...graph.value.nodes.values()].filter(
    (other) => other.content.kind === 'group' && !subtree.has(other),
  );
  const parents = new Set([...groups.slice(0, PARENTS_LISTED_MAX), graph.value.node(node.parent ?? id)]);
  return (
    <Section title="Place in the scene" lock={nodeLock(id)}>
      <Field label="Name">
        <TextInput label="Name" value={displayName(node)} onChange={(name) => setState(id, { name: name || null })} />
      </Field>
      <Field label="Position">
        {AXES.map((axis) => (
          <NumberInput
            label={`Position ${'xyz'[axis]}`}
            value={translate[axis]}
            extent={sceneRadius.value}
            onChange={(value) => setState(id, { translate: translate.with(axis, value) as Vec3 })}
          />
        ))}
      </Field>
      {parents.size > 1 && (
        <Select
          label="Parent"
          value={node.parent ?? id}
          choices={[...parents].map((parent) => ({ value: parent.id, label: displayName(parent) }))}
          onChange={(parent) => edit({ op: 'reparent', id, parent })}
        />
      )}
    </Section>
  );
}

export function Inspector({ node }: NodeProps) {
  const { id, state, content, children } = node;
  const details = useNodeDetails(node);
  const counts = Object.entries(details?.counts ?? {}).filter(([, count]) => count > 0);
  const remove = (): void => {
    if (confirm(`Delete “${displayName(node)}” for everyone? Its files are not touched.`)) edit({ op: 'delete', id });
  };
  return (
    <>
      <Section
        title={displayName(node)}
        lock={nodeLock(id)}
        actions={<Button bare label="Delete the node" icon={Trash2} onClick={remove} />}
      >
        <p class="hint">
          {[content.kind, ...counts.map(([what, count]) => `${count.toLocaleString()} ${what}`)].join(' · ')}
        </p>
        {content.kind === 'switch' && (
          <Select
            label="Shows"
            value={String(state.selected ?? 0)}
            choices={children.map((child, index) => ({
              value: String(index),
              label: displayName(graph.value.node(child)),
            }))}
            onChange={(index) => setState(id, { selected: Number(index) })}
          />
        )}
        {/* A custom renderer chooses its own colours and opacity. */}
        {(content.kind !== 'custom' || children.length > 0) && <Appearance node={node} details={details} />}
      </Section>
      {details?.grid && <GridSection node={node} arrays={details.arrays} grid={details.grid} />}
      {details?.volume && <Transfer node={node} volume={details.volume} />}
      <Placement node={node} />
    </>
  );
}
