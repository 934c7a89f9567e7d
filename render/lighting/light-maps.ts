// The depth maps for shadows and ambient occlusion. Each worker draws them for itself, from all opaque content, and
// keeps them until that content or the lights change. So no light has to cross the network, and none has a seam.
import { isDeepStrictEqual } from 'node:util';
import { infiniteBox, scale, type Rect } from '../../common/geometry.ts';
import { pixelRectOf } from '../../common/view.ts';
import type { RenderList } from '../../scene/render-list.ts';
import type { DrawJob } from '../contract.ts';
import type { Eye } from '../eye.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { uniformStruct, type Pass } from '../graph/pass.ts';
import type { MirroredBuffer } from '../graph/mirrored-buffer.ts';
import { createRegion, type DrawRegion } from '../region.ts';
import { casterBounds, describeMap, spreadDirections, viewFrom, type MapView } from './map-views.ts';
import { LIGHTING_CONSTANTS, NO_LIGHTING, type LightingSetup } from './setup.ts';

const { SHADOW_SIDE, OCCLUSION_SIDE, OCCLUSION_COLUMNS, OCCLUSION_AXES } = LIGHTING_CONSTANTS;
const COPY_REGION: Pass = { shaders: ['region', 'lighting/pack-map'], entryPoint: 'copyRegion' };
const PACK_MAP: Pass = { ...COPY_REGION, entryPoint: 'packMap' };
const mapPlaceUniform = uniformStruct('lighting/pack-map', 'MapPlace');
const lightingUniform = uniformStruct('lighting/lights', 'Lighting');

/** Draws a rectangle of a job, in one region or more, and calls `use` while each region's depth keys are there. */
export type DrawDepth = (
  job: DrawJob,
  rect: Rect,
  use: (region: DrawRegion, depthKeys: MirroredBuffer) => void,
) => Promise<void>;

/** Square maps of one size, in one texture. */
class MapAtlas {
  views: MapView[] = [];
  textureView!: GPUTextureView;
  readonly #graph: PassGraph;
  readonly #columns: number;
  #texture: GPUTexture | undefined;
  /** What the maps show. It is unset while they are being drawn. */
  #casters: unknown[] | undefined;

  constructor(graph: PassGraph, columns: number) {
    this.#graph = graph;
    this.#columns = columns;
    this.#resize(1, 1);
  }

  async update(views: MapView[], job: DrawJob, drawDepth: DrawDepth): Promise<void> {
    const casters = listCasters(job.renderList);
    const hasCasters = this.#casters?.length === casters.length && casters.every((one, i) => one === this.#casters![i]);
    if (hasCasters && isDeepStrictEqual(views, this.views)) return;
    [this.views, this.#casters] = [views, undefined];
    if (views.length === 0) return this.#resize(1, 1);
    const side = views[0].view.width;
    this.#resize(side * this.#columns, side * Math.ceil(views.length / this.#columns));
    const mapDepths = this.#graph.buffer(4 * side * side);
    for (const index of views.keys()) await this.#drawMap(index, job, drawDepth, mapDepths);
    this.#graph.retire(mapDepths);
    this.#casters = casters;
  }

  async #drawMap(
    index: number,
    { task, renderList }: DrawJob,
    drawDepth: DrawDepth,
    mapDepths: GPUBuffer,
  ): Promise<void> {
    const { view, depths } = this.views[index];
    const [side, span, rect] = [view.width, depths[1] - depths[0], pixelRectOf(view)];
    const job: DrawJob = {
      task: { ...task, channel: 'light', content: 'opaque', view, rect, box: infiniteBox(), layered: false },
      renderList,
      errorPixels: 0,
      depthOnly: true,
    };
    const { eye, uniform } = createRegion(job, rect);
    const corner = [(index % this.#columns) * side, Math.floor(index / this.#columns) * side];
    const mapPlace = mapPlaceUniform({ corner, side, toFraction: [eye.unit / span, -depths[0] / span] });
    const resources: Resources = { mapPlace, mapDepths, maps: this.textureView, drawUniform: uniform };
    await drawDepth(job, rect, (region, depthKeys) => {
      const { width, height } = region.rect;
      resources.depthKeys = depthKeys;
      this.#graph.run(COPY_REGION, { ...resources, drawUniform: region.uniform }, [width / 8, height / 8]);
    });
    this.#graph.run(PACK_MAP, resources, [side / 8, side / 8]);
  }

  #resize(width: number, height: number): void {
    if (this.#texture?.width === width && this.#texture.height === height) return;
    this.#graph.retire(this.#texture);
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.RENDER_ATTACHMENT;
    this.#texture = this.#graph.device.createTexture({ size: [width, height], format: 'rgba16uint', usage });
    this.textureView = this.#texture.createView();
  }
}

/** All that the maps show, as a flat list whose members compare with `===`. An opaque colour is not among it. */
function listCasters({ surfaces, clipPlanes }: RenderList): unknown[] {
  const opaque = surfaces.filter(({ transparent }) => !transparent);
  return opaque
    .flatMap(({ part, instances, matrix, size, radius, clip }): unknown[] => {
      return [part, instances, size, radius?.max, clip && JSON.stringify(clip), ...matrix];
    })
    .concat(JSON.stringify(clipPlanes));
}

export class LightMaps {
  readonly #shadows: MapAtlas;
  readonly #occlusion: MapAtlas;
  #lightViews: MapView[] = [];
  #shown: RenderList | undefined;

  constructor(graph: PassGraph) {
    this.#shadows = new MapAtlas(graph, 1);
    this.#occlusion = new MapAtlas(graph, OCCLUSION_COLUMNS);
  }

  /** Draws the maps that a job needs, unless they are there already. */
  async update(job: DrawJob, drawDepth: DrawDepth): Promise<void> {
    const [{ surfaces, clipPlanes, lighting }, shown] = [job.renderList, this.#shown];
    if (!lighting) return;
    if (shown?.surfaces === surfaces && shown.clipPlanes === clipPlanes && shown.lighting === lighting) return;
    this.#shown = undefined;
    const bounds = casterBounds(surfaces);
    const axes = lighting.occlusion ? spreadDirections(OCCLUSION_AXES) : [];
    const skyViews = axes.flatMap((axis) => [1, -1].map((sign) => viewFrom(scale(axis, sign), bounds, OCCLUSION_SIDE)));
    this.#lightViews = lighting.lights.map(({ direction }) => viewFrom(direction, bounds, SHADOW_SIDE));
    await this.#shadows.update(lighting.shadows ? this.#lightViews : [], job, drawDepth);
    await this.#occlusion.update(skyViews, job, drawDepth);
    this.#shown = job.renderList;
  }

  /** For a job that `update` has just been called with. */
  setupFor({ renderList: { lighting } }: DrawJob, eye: Eye): LightingSetup {
    if (!lighting) return NO_LIGHTING;
    const { lights, shadows: SHADOWS, occlusion: OCCLUSION } = lighting;
    const uniform = lightingUniform({
      colors: lights.flatMap(({ color }) => [...color, 0]),
      lights: this.#lightViews.map((map) => describeMap(map, eye)),
      axes: this.#occlusion.views.filter((_, index) => index % 2 === 0).map((map) => describeMap(map, eye)),
    });
    return {
      shaders: ['shade/light', 'lighting/surface', 'lighting/lights'],
      overrides: { LIGHT_COUNT: lights.length, SHADOWS, OCCLUSION },
      resources: {
        lighting: uniform,
        shadowMaps: this.#shadows.textureView,
        occlusionMaps: this.#occlusion.textureView,
      },
    };
  }
}
