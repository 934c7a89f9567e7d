// What a user's module exports in order to draw its own content on every worker.
import type { Box, Matrix, Rect, Vec3 } from '../../common/geometry.ts';
import type { View } from '../../common/view.ts';
import type * as Compositor from '../../compositor/index.ts';
import type { Plane } from '../../scene/fields/derivation.ts';
import type { RenderList } from '../../scene/render-list.ts';

export interface RendererModule<Options = unknown> {
  /** Around all that it draws, in its own coordinates. */
  bounds: Box | ((options: Options) => Box | Promise<Box>);
  /** Default: false, and then it must draw opaque tiles. */
  transparent?: boolean | ((options: Options) => boolean | Promise<boolean>);
  /** Called once on each worker for each node, before the first draw. */
  create(setup: RendererSetup<Options>): CustomRenderer | Promise<CustomRenderer>;
}

export interface RendererSetup<Options = unknown> {
  device: GPUDevice;
  /** The node's `options`. */
  options: Options;
  /** All of `sortlast/compositor`, so that the module needs no package installed beside it. */
  compositor: typeof Compositor;
}

export interface CustomRenderer {
  /** Draws what is both in the request's range and in its box. The tile's arrays must not change afterwards. */
  draw(request: DrawRequest): Compositor.Tile | Promise<Compositor.Tile>;
  /** Called when the node has left the scene. */
  close?(): void | Promise<void>;
}

/** A vector for each place (x, y) on the grid: `corner + x × across + y × down`. A pixel's centre is at (0.5, 0.5). */
export interface Field {
  corner: Vec3;
  across: Vec3;
  down: Vec3;
}

/** The point at a depth is `origin + depth × direction`. */
export interface Rays {
  origin: Field;
  direction: Field;
}

export interface DrawRequest extends Pick<RenderList, 'haze'> {
  /** In the world. Only points p with normal · p <= offset for each of them show. */
  clipPlanes: Plane[];
  /** The first of them. */
  clip?: Plane;
  /** The frustum and its grid of pixels, in the world. */
  view: View;
  /** The same frustum in the module's own coordinates. */
  rays: Rays;
  /** From the module's own coordinates to the world. */
  matrix: Matrix;
  /** The viewport: the pixels of the grid to draw. */
  rect: Rect;
  /** A share of the data, from 0 to 1. The module chooses what it means, as long as ranges that meet draw all once. */
  range: [number, number];
  /** A share of the world. A flat tile must be clipped to it; surfaces outside it are dropped for the module. */
  box: Box;
  /** For a transparent module, the depth of the nearest opaque surface in each pixel of `rect`, or infinity. */
  opaqueDepth(): Promise<Float32Array>;
}
