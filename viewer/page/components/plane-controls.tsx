import { FlipHorizontal2 } from 'lucide-preact';
import { useEffect } from 'preact/hooks';
import { mat4n } from 'wgpu-matrix';
import { AXES, centreOf, dot, length, scale, subtract, vec3Of, type Box, type Vec3 } from '../../../common/geometry.ts';
import { inheritedStyleOf, type NodeId, type Plane } from '../../../library/replica.ts';
import { forwardAxis } from '../../navigation.ts';
import { rounded } from '../format.ts';
import { graph } from '../state/scene.ts';
import { camera } from '../state/view.ts';
import { Button, Field, Slider } from './controls.tsx';
import { handledPlanes, type HandledPlane } from './plane-handles.tsx';

interface PlaneProps {
  /** The controls move the first of several planes, and leave the others. */
  planes: Plane | Plane[];
  /** What the plane goes through, in the plane's coordinates. */
  bounds: Box;
  /** The node that it slices. Without one it clips the world, and can also face the eye, and keep either side. */
  node?: NodeId;
  onChange: (planes: Plane | Plane[]) => void;
}

export const throughMiddle = (normal: Vec3, bounds: Box): Plane => ({ normal, offset: dot(normal, centreOf(bounds)) });

/** The normal of a clipping plane whose cut faces the camera. */
export function towardsEye(): Vec3 {
  const current = camera.peek();
  return current ? scale(forwardAxis(current), -1) : [0, 0, 1];
}

function useHandles(name: string, handled: HandledPlane): void {
  const show = (value?: HandledPlane): void => void (handledPlanes.value = { ...handledPlanes.peek(), [name]: value });
  useEffect(() => show(handled));
  useEffect(() => () => show(undefined), []);
}

export function PlaneControls({ planes, bounds, node, onChange }: PlaneProps) {
  const clips = node === undefined;
  const { normal, offset } = Array.isArray(planes) ? planes[0] : planes;
  const set = (plane: Plane) => onChange(Array.isArray(planes) ? planes.with(0, plane) : plane);
  const matrix = clips ? mat4n.identity() : inheritedStyleOf(graph.value, node).matrix;
  useHandles(clips ? 'clipping plane' : 'slice', { plane: { normal, offset }, bounds, matrix, onChange: set });
  const middle = dot(normal, centreOf(bounds));
  const halfExtent = dot(normal.map(Math.abs) as Vec3, subtract(bounds.max, bounds.min)) / 2 || 1;
  const along = (axis: number) => vec3Of((k) => (k === axis ? (clips && Math.sign(towardsEye()[k])) || 1 : 0));
  return (
    <>
      <Field label="Across">
        {AXES.map((axis) => (
          <Button
            label={'XYZ'[axis]}
            pressed={Math.abs(normal[axis]) === length(normal)}
            onClick={() => set(throughMiddle(along(axis), bounds))}
          />
        ))}
        {clips && <Button label="Eye" onClick={() => set(throughMiddle(towardsEye(), bounds))} />}
        {clips && (
          <Button
            bare
            label="Keep the other side"
            icon={FlipHorizontal2}
            onClick={() => set({ normal: scale(normal, -1), offset: -offset })}
          />
        )}
      </Field>
      <Slider
        label="Offset"
        value={offset}
        min={middle - halfExtent}
        max={middle + halfExtent}
        step={halfExtent / 250}
        text={rounded(offset, 10 * halfExtent)}
        onChange={(value) => set({ normal, offset: value })}
      />
    </>
  );
}
