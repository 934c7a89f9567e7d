// The controls that look inside a node's grid or volume.
import type { Vec3 } from '../../../common/geometry.ts';
import { inheritedStyleOf, type SceneNode } from '../../../library/replica.ts';
import { nodeLock } from '../../locks.ts';
import type { NodeDetails } from '../../protocol.ts';
import { call } from '../state/connection.ts';
import { notify, notifyError } from '../state/notices.ts';
import { graph, setState } from '../state/scene.ts';
import { chooseArray } from './appearance.tsx';
import { Field, NumberInput, Select, Toggle, ValueSlider } from './controls.tsx';
import { facingAxis, PlaneControls, throughMiddle } from './plane-controls.tsx';
import { Section } from './section.tsx';

interface GridProps extends Required<Pick<NodeDetails, 'arrays' | 'grid'>> {
  node: SceneNode;
}

type ArrayRange = GridProps['grid']['ranges'][number];

/** The array that a key names, or else the one that the node shows, with its range if that is known. */
const findRange = ({ ranges, array: shown }: GridProps['grid'], name: string | undefined) =>
  ranges.find(({ array }) => array === (name ?? shown));

/** Calls `use` with an array's range, which the server reads if need be. The default is the shown array, else the first. */
async function withRange({ node, arrays, grid }: GridProps, use: (values: ArrayRange) => void, wanted?: string) {
  const name = wanted ?? node.state.array ?? grid.array ?? arrays[0].name;
  try {
    const known = findRange(grid, name)
      ? grid
      : (await call('inspect', { node: node.id, change: chooseArray(node, name) })).result.grid;
    const values = known && findRange(known, name);
    if (values) use(values);
    else notify('bad', `The array “${name}” has no values in these cells.`);
  } catch (error) {
    notifyError(error);
  }
}

const hasArrays = ({ arrays, grid }: GridProps): boolean => arrays.length + grid.ranges.length > 0;

interface ArraySelectProps {
  props: GridProps;
  label: string;
  values?: ArrayRange;
  use: (values: ArrayRange) => void;
}

function ArraySelect({ props, label, values, use }: ArraySelectProps) {
  const names = [...new Set(props.arrays.map(({ name }) => name))];
  if (names.length < 2) return null;
  return (
    <Select label={label} value={values?.array ?? ''} choices={names} onChange={(to) => withRange(props, use, to)} />
  );
}

function SurfaceControls(props: GridProps) {
  const { node, grid } = props;
  const { slice, isosurface, array: shown } = node.state;
  const values = findRange(grid, isosurface?.array ?? shown);
  const space = { bounds: grid.bounds, matrix: inheritedStyleOf(graph.value, node.id).matrix };
  const contour = ({ array, range: [low, high] }: ArrayRange) =>
    setState(node.id, { slice: null, isosurface: { array: array || undefined, values: [(low + high) / 2] } });
  const show = (what: string): void => {
    const plane = throughMiddle(facingAxis(space).map(Math.abs) as Vec3, space);
    if (what === 'isosurface') void withRange(props, contour);
    else setState(node.id, { slice: what === 'slice' ? plane : null, isosurface: null });
  };
  return (
    <>
      <Select
        label="Show"
        value={isosurface ? 'isosurface' : slice ? 'slice' : 'whole'}
        choices={['whole', 'slice', ...(hasArrays(props) ? ['isosurface'] : [])]}
        onChange={show}
      />
      {slice && (
        <PlaneControls kind="slice" planes={slice} space={space} onChange={(to) => setState(node.id, { slice: to })} />
      )}
      {isosurface && <ArraySelect label="Isosurface of" use={contour} {...{ props, values }} />}
      {isosurface && values && (
        <ValueSlider
          label="Value"
          value={isosurface.values[0]}
          range={values.range}
          onChange={(value) =>
            setState(node.id, { isosurface: { ...isosurface, values: isosurface.values.with(0, value) } })
          }
        />
      )}
    </>
  );
}

function ThresholdControls(props: GridProps) {
  const { id, state } = props.node;
  const { threshold } = state;
  const values = findRange(props.grid, threshold?.array ?? state.array);
  const keepAll = ({ array, range }: ArrayRange) => setState(id, { threshold: { array: array || undefined, range } });
  const keep = (low: number, high: number) => setState(id, { threshold: { ...threshold, range: [low, high] } });
  const [low, high] = threshold?.range ?? [0, 0];
  return (
    <>
      <Toggle
        label="Threshold"
        value={threshold !== undefined}
        onChange={(on) => (on ? withRange(props, keepAll) : setState(id, { threshold: null }))}
      />
      {threshold && <ArraySelect label="Threshold by" use={keepAll} {...{ props, values }} />}
      {threshold && values && (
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
      {hasArrays(props) && <ThresholdControls {...props} />}
      <DisplaceControls {...props} />
    </Section>
  );
}
