// The controls that look inside a node's grid or volume.
import type { SceneNode } from '../../../library/replica.ts';
import { nodeLock } from '../../locks.ts';
import type { NodeDetails } from '../../protocol.ts';
import { rounded } from '../format.ts';
import { setState } from '../state/scene.ts';
import { Field, NumberInput, Select, Slider, Toggle } from './controls.tsx';
import { PlaneControls, throughMiddle } from './plane-controls.tsx';
import { Section } from './section.tsx';

interface GridProps extends Required<Pick<NodeDetails, 'arrays' | 'grid'>> {
  node: SceneNode;
}

interface ValueProps {
  label: string;
  value: number;
  range: [number, number];
  onChange: (value: number) => void;
}

const ValueSlider = ({ range: [min, max], ...rest }: ValueProps) => (
  <Slider {...rest} {...{ min, max }} step={(max - min) / 500} text={rounded(rest.value, max - min)} />
);

/** The array that a key names, or else the one that the node shows, with its range if that is known. */
const findRange = ({ ranges, array: shown }: GridProps['grid'], name: string | undefined) =>
  ranges.find(({ array }) => array === (name ?? shown));

function SurfaceControls({ node: { id, state }, grid }: GridProps) {
  const { slice, isosurface } = state;
  const values = findRange(grid, isosurface?.array ?? state.array);
  const show = (what: string): void => {
    const middle = values && { array: values.array || undefined, values: [(values.range[0] + values.range[1]) / 2] };
    setState(id, {
      slice: what === 'slice' ? throughMiddle([0, 0, 1], grid.bounds) : null,
      isosurface: what === 'isosurface' ? middle : null,
    });
  };
  return (
    <>
      <Select
        label="Show"
        value={isosurface ? 'isosurface' : slice ? 'slice' : 'whole'}
        choices={['whole', 'slice', ...(values || isosurface ? ['isosurface'] : [])]}
        onChange={show}
      />
      {slice && (
        <PlaneControls node={id} planes={slice} bounds={grid.bounds} onChange={(to) => setState(id, { slice: to })} />
      )}
      {isosurface && values && (
        <ValueSlider
          label="Value"
          value={isosurface.values[0]}
          range={values.range}
          onChange={(value) =>
            setState(id, { isosurface: { ...isosurface, values: isosurface.values.with(0, value) } })
          }
        />
      )}
    </>
  );
}

function ThresholdControls({ node: { id, state }, grid }: GridProps) {
  const { threshold } = state;
  const values = findRange(grid, threshold?.array ?? state.array);
  if (!values) return null;
  const keep = (low: number, high: number) =>
    setState(id, { threshold: { array: values.array || undefined, range: [low, high] } });
  const [low, high] = threshold?.range ?? values.range;
  return (
    <>
      <Toggle
        label="Threshold"
        value={threshold !== undefined}
        onChange={(on) => (on ? keep(low, high) : setState(id, { threshold: null }))}
      />
      {threshold && (
        <>
          <ValueSlider label="From" value={low} range={values.range} onChange={(to) => keep(to, Math.max(to, high))} />
          <ValueSlider label="To" value={high} range={values.range} onChange={(to) => keep(Math.min(low, to), to)} />
        </>
      )}
    </>
  );
}

function DisplaceControls({ node: { id, state }, arrays }: GridProps) {
  const { displace } = state;
  const vectors = arrays.filter(({ on, components }) => on === 'points' && (components === 2 || components === 3));
  if (vectors.length === 0) return null;
  return (
    <>
      <Select
        label="Displace by"
        value={displace?.array ?? ''}
        choices={[{ value: '', label: 'nothing' }, ...vectors.map(({ name }) => name)]}
        onChange={(array) => setState(id, { displace: array ? { ...displace, array } : null })}
      />
      {displace && (
        <Field label="Times">
          <NumberInput
            label="Scale of the displacement"
            value={displace.scale ?? 1}
            onChange={(scale) => setState(id, { displace: { ...displace, scale } })}
          />
        </Field>
      )}
    </>
  );
}

export function GridSection(props: GridProps) {
  const { id } = props.node;
  return (
    <Section title="Look inside" lock={nodeLock(id)}>
      <SurfaceControls {...props} />
      <ThresholdControls {...props} />
      <DisplaceControls {...props} />
    </Section>
  );
}
