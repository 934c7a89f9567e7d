// How a node is coloured and drawn.
import { Undo2 } from 'lucide-preact';
import type { Change, NodeId, NodeState, SceneNode } from '../../../library/replica.ts';
import type { NodeDetails } from '../../protocol.ts';
import { recolor } from '../../transfer-points.ts';
import { percentText } from '../format.ts';
import { call } from '../state/connection.ts';
import { notifyError } from '../state/notices.ts';
import { graph, serverInfo, setState } from '../state/scene.ts';
import { Button, ColorInput, Field, NumberInput, NumbersField, Select, Slider, Toggle } from './controls.tsx';

const POINT_SIZE_MAX = 32;

interface AppearanceProps {
  node: SceneNode;
  details: NodeDetails;
}

/** Shows another array, or none. What was chosen for the last one's values is dropped. */
export function chooseArray({ state, content }: SceneNode, array: string | null): Change<NodeState> {
  if (!['model', 'volume', 'sequence'].includes(content.kind)) return {};
  const { isosurface, threshold } = state;
  return {
    array,
    component: null,
    range: null,
    categories: null,
    transfer: state.transfer && null,
    // These keep to the array that they were made for.
    isosurface: isosurface && { array: state.array, ...isosurface },
    threshold: threshold && { array: state.array, ...threshold },
  };
}

/** A transfer function of the node's own keeps its points and opacities, and takes the colours of the map. */
async function recolorTransfer(id: NodeId, colormap: string | null): Promise<void> {
  const { result } = await call('inspect', { node: id, change: { colormap, transfer: null } });
  const { transfer } = graph.peek().node(id).state;
  if (transfer && result.volume) setState(id, { colormap, transfer: recolor(transfer, result.volume.transfer) });
}

const RangeControls = ({ node: { id, state }, range }: { node: SceneNode; range: [number, number] }) => (
  <>
    <NumbersField
      label="Range"
      names={['from', 'to']}
      value={state.range ?? range}
      extent={range[1] - range[0]}
      onChange={(to) => setState(id, { range: to })}
    />
    {state.range && <Button label="Use the range of the data" onClick={() => setState(id, { range: null })} />}
    <Toggle
      label="Centre on zero"
      value={!!state.symmetric}
      onChange={(on) => setState(id, { symmetric: on || null })}
    />
  </>
);

function ArrayControls({ node, details: { arrays, mapped, categories, volume } }: AppearanceProps) {
  const { id, state } = node;
  const names = [...new Set(arrays.map(({ name }) => name))];
  const { components = 1 } = arrays.find(({ name }) => name === (state.array ?? mapped?.name)) ?? {};
  const componentNames = Array.from({ length: components }, (_, index) =>
    components <= 3 ? 'xyz'[index] : String(index),
  );
  const transfer = volume && state.transfer;
  const chooseColormap = (colormap: string | null): void => {
    // Categories keep their names, and take the colours of the map.
    const names = Array.isArray(state.categories) && state.categories.map(({ value, name }) => ({ value, name }));
    if (transfer) recolorTransfer(id, colormap).catch(notifyError);
    else setState(id, { colormap, ...(names && { categories: names }) });
  };
  const unnamed = mapped?.name || (volume ? 'the file’s own' : `none of ${names.length}`);
  return (
    <>
      {names.length > 0 && (
        <Select
          label="Array"
          value={state.array ?? ''}
          choices={[{ value: '', label: state.array === undefined ? unnamed : 'the file’s own' }, ...names]}
          onChange={(array) => setState(id, { ...chooseArray(node, array || null), color: null })}
        />
      )}
      {components > 1 && (
        <Select
          label="Component"
          value={typeof state.component === 'number' ? componentNames[state.component] : (state.component ?? '')}
          choices={[{ value: '', label: 'length' }, ...componentNames]}
          onChange={(name) => setState(id, { component: name ? componentNames.indexOf(name) : null, range: null })}
        />
      )}
      {mapped && (
        <Toggle
          label="Categories"
          value={!!state.categories}
          onChange={(on) => setState(id, { categories: on || null })}
        />
      )}
      {mapped && state.categories && !categories && (
        <p class="hint">This array has fractions or too many values, so it keeps its colour map.</p>
      )}
      {(mapped || volume) && (
        <Select
          label="Colour map"
          value={typeof state.colormap === 'string' ? state.colormap : ''}
          choices={[
            { value: '', label: Array.isArray(state.colormap) || transfer ? 'its own colours' : 'default' },
            ...serverInfo.value.colormaps,
          ]}
          onChange={(name) => chooseColormap(name || null)}
        />
      )}
      {mapped && !categories && <RangeControls node={node} range={mapped.range} />}
      {(volume || (mapped && !categories)) && (
        <Toggle label="Logarithmic" value={!!state.log} onChange={(on) => setState(id, { log: on || null })} />
      )}
    </>
  );
}

/** A radius that comes from an array keeps that array, and the number is its scale. */
function RadiusField({
  node: {
    id,
    state: { radius = 0 },
  },
}: {
  node: SceneNode;
}) {
  const isPlain = typeof radius === 'number';
  const label = isPlain ? 'Radius' : 'Radius scale';
  return (
    <Field label={label}>
      <NumberInput
        label={label}
        value={isPlain ? radius : (radius.scale ?? 1)}
        onChange={(to) => setState(id, { radius: to === 0 ? null : isPlain ? to : { ...radius, scale: to } })}
      />
    </Field>
  );
}

export function Appearance({ node, details }: AppearanceProps) {
  const { id, state, content } = node;
  const { points, lines, triangles } = details.counts;
  const [opacity, pointSize] = [state.opacity ?? 1, state.pointSize ?? (points > 0 ? 3 : 1.5)];
  return (
    <>
      <ArrayControls node={node} details={details} />
      {!details.volume && (
        <Field label={details.mapped ? 'Or one colour' : 'Colour'}>
          <ColorInput
            label="Colour"
            value={state.color ?? details.color ?? [1, 1, 1]}
            onChange={(color) => setState(id, { ...chooseArray(node, null), color })}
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
      {points + lines > 0 && !state.radius && (
        <Slider
          label={points > 0 ? 'Point size' : 'Line width'}
          value={pointSize}
          min={0.5}
          max={POINT_SIZE_MAX}
          step={0.5}
          text={`${pointSize} px`}
          onChange={(value) => setState(id, { pointSize: value })}
        />
      )}
      {points + lines > 0 && <RadiusField node={node} />}
      {triangles > 0 && ['model', 'volume', 'sequence'].includes(content.kind) && (
        <Select
          label="Edges"
          value={state.edges ?? ''}
          choices={[
            { value: '', label: 'none' },
            { value: 'feature', label: 'creases and borders' },
            { value: 'all', label: 'of every cell' },
          ]}
          onChange={(edges) => setState(id, { edges: (edges as NodeState['edges']) || null })}
        />
      )}
    </>
  );
}
