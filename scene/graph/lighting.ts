// The scene's `lighting` with its defaults filled in.
import { add, cross, perpendicularPart, scale, unit, type Vec3 } from '../../common/geometry.ts';
import type { Lighting } from '../render-list.ts';
import type { SceneSettings } from './nodes.ts';
import { findZUpFront } from './orientation.ts';
import type { LoadedScene } from './sources.ts';

/** `Lighting` of `render/lighting/lights.wgsl` has room for so many. */
export const LIGHTS_MAX = 4;

/** From above, the front and the left of the scene. It must not follow the frame's camera, or shadows would move. */
function defaultDirection(scene: LoadedScene): Vec3 {
  const { camera, keyframes } = scene.graph.settings;
  const zUpFront = camera?.position || keyframes?.length ? undefined : findZUpFront(scene);
  const up = unit(keyframes?.[0]?.up ?? camera?.up ?? (zUpFront ? [0, 0, 1] : [0, 1, 0]));
  const isZUp = Math.abs(up[2]) > 0.9;
  const front = unit(perpendicularPart(isZUp ? (zUpFront ?? [0, -1, 0]) : [0, 0, 1], up));
  return add(scale(up, 0.76), add(scale(front, 0.54), scale(cross(up, front), -0.36)));
}

const resolved = new WeakMap<SceneSettings, { nodes: object; lighting: Lighting }>();

/** Undefined if the camera's lights are all that there is. It stays the same object while the graph does. */
export function resolveLighting(scene: LoadedScene): Lighting | undefined {
  const { settings, nodes } = scene.graph;
  const { shadows = false, occlusion = false, lights } = settings.lighting ?? {};
  if (!shadows && !occlusion && !lights) return undefined;
  if (resolved.get(settings)?.nodes !== nodes) {
    const given: NonNullable<typeof lights> = lights ?? (shadows ? [{ direction: defaultDirection(scene) }] : []);
    const all = given.map(({ direction, color }): Lighting['lights'][number] => ({
      direction,
      color: color ?? [1, 1, 1],
    }));
    resolved.set(settings, { nodes, lighting: { shadows, occlusion, lights: all } });
  }
  return resolved.get(settings)!.lighting;
}
