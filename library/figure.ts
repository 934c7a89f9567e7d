// The legends and annotations of one frame.
import type { FrameRequest } from '../common/plan.ts';
import type { Overlay } from '../image/raster.ts';
import { layOutFigure } from '../image/figure/layout.ts';
import type { LoadedScene } from '../scene/graph/index.ts';
import { sceneTimes } from '../scene/graph/sources.ts';
import { measureAxesBox, type FramingContext } from './view.ts';

/** A picture of several screens has no one projection, and so no axes or scale bar. */
export async function drawOverlays(
  scene: LoadedScene,
  { camera, background, step, pixelRatio }: FrameRequest,
  frame: number,
  { size, blobs, displayViews }: Required<FramingContext>,
): Promise<Overlay[]> {
  const layout = layOutFigure(scene, { size, background, pixelRatio });
  if (!layout) return [];
  const views = scene.graph.settings.annotations ? displayViews(camera).flat() : [];
  const bounds = layout.axes && (await measureAxesBox(scene, blobs));
  const perspective = views.length === 1 ? { view: views[0], target: camera.target, bounds } : undefined;
  const { drawFigure } = await import('../image/figure/index.ts');
  return drawFigure(layout, { frame, step, times: sceneTimes(scene.graph) }, perspective);
}
