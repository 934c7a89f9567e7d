import { FlipHorizontal2 } from 'lucide-preact';
import { useEffect } from 'preact/hooks';
import { AXES, centreOf, dot, length, scale, subtract, unit, vec3Of, type Vec3 } from '../../../common/geometry.ts';
import type { Plane } from '../../../library/replica.ts';
import { forwardAxis } from '../../navigation.ts';
import type { PlaneSpace } from '../../plane-shape.ts';
import { camera } from '../state/view.ts';
import { Button, Field, ValueSlider } from './controls.tsx';
import { handledPlanes, type HandledPlane } from './plane-handles.tsx';

interface PlaneProps {
  /** A clipping plane can also face the eye, and keep either side. */
  kind: 'slice' | 'clipping plane';
  /** The controls move the first of several planes, and leave the others. */
  planes: Plane | Plane[];
  space: PlaneSpace;
  onChange: (planes: Plane | Plane[]) => void;
}

export const throughMiddle = (normal: Vec3, { bounds }: PlaneSpace): Plane => ({
  normal,
  offset: dot(normal, centreOf(bounds)),
});

export function towardsEye(): Vec3 {
  const current = camera.peek();
  return current ? scale(forwardAxis(current), -1) : [0, 0, 1];
}

/** The normal of a plane that faces the camera. A normal comes from the world by the transposed matrix. */
const facingNormal = ({ matrix }: PlaneSpace): Vec3 =>
  unit(vec3Of((axis) => dot(towardsEye(), matrix.slice(4 * axis, 4 * axis + 3) as Vec3)));

/** The direction along an axis that is towards the camera. By default the axis is the one that points most nearly at it. */
export function facingAxis(space: PlaneSpace, axis?: number): Vec3 {
  const normal = facingNormal(space);
  const chosen = axis ?? normal.map(Math.abs).indexOf(Math.max(...normal.map(Math.abs)));
  return vec3Of((k) => (k === chosen ? Math.sign(normal[k]) || 1 : 0));
}

function useHandles(name: string, handled: HandledPlane): void {
  const show = (value?: HandledPlane): void => void (handledPlanes.value = { ...handledPlanes.peek(), [name]: value });
  useEffect(() => show(handled));
  useEffect(() => () => show(undefined), []);
}

export function PlaneControls({ kind, planes, space, onChange }: PlaneProps) {
  const clips = kind === 'clipping plane';
  const { normal, offset } = Array.isArray(planes) ? planes[0] : planes;
  const set = (plane: Plane) => onChange(Array.isArray(planes) ? planes.with(0, plane) : plane);
  useHandles(kind, { plane: { normal, offset }, space, onChange: set });
  const middle = dot(normal, centreOf(space.bounds));
  const halfExtent = dot(normal.map(Math.abs) as Vec3, subtract(space.bounds.max, space.bounds.min)) / 2 || 1;
  const along = (axis: number) => (clips ? facingAxis(space, axis) : vec3Of((k) => Number(k === axis)));
  return (
    <>
      <Field label="Across">
        {AXES.map((axis) => (
          <Button
            label={'XYZ'[axis]}
            pressed={Math.abs(normal[axis]) === length(normal)}
            onClick={() => set(throughMiddle(along(axis), space))}
          />
        ))}
        {clips && <Button label="Eye" onClick={() => set(throughMiddle(facingNormal(space), space))} />}
        {clips && (
          <Button
            bare
            label="Keep the other side"
            icon={FlipHorizontal2}
            onClick={() => set({ normal: scale(normal, -1), offset: -offset })}
          />
        )}
      </Field>
      <ValueSlider
        label="Offset"
        value={offset}
        range={[middle - halfExtent, middle + halfExtent]}
        onChange={(value) => set({ normal, offset: value })}
      />
    </>
  );
}
