import { AXES, cross } from '../../../common/geometry.ts';
import { forwardAxis, rightAxis } from '../../navigation.ts';
import { camera } from '../state/view.ts';

const AXIS_LENGTH = 24;

/** The world's axes as the camera sees them, the farthest first. */
export function AxesGizmo() {
  if (!camera.value) return null;
  const [forward, right] = [forwardAxis(camera.value), rightAxis(camera.value)];
  const up = cross(right, forward);
  return (
    <svg class="gizmo" viewBox="-36 -36 72 72" aria-hidden="true">
      {AXES.toSorted((a, b) => forward[b] - forward[a]).map((axis) => {
        const [x, y] = [right[axis] * AXIS_LENGTH, -up[axis] * AXIS_LENGTH];
        return (
          <g class={'xyz'[axis]}>
            <line x2={x} y2={y} />
            <circle cx={x} cy={y} r="8" />
            <text x={x} y={y}>
              {'XYZ'[axis]}
            </text>
          </g>
        );
      })}
    </svg>
  );
}
