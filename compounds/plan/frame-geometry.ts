// Step 4 of a frame: what the kept graph leaves open. That is each draw's view, its box, and the pixels it can touch.
import { getOrInsert } from '../../common/collections.ts';
import { infiniteBox, isEmptyBox, type Box, type Rect } from '../../common/geometry.ts';
import type { Content, CostModel, DrawTask } from '../../common/plan.ts';
import { screenBounds, type View } from '../../common/view.ts';
import { computeView, type ViewContext } from '../display/frustum.ts';
import { WHOLE } from '../unit-rect.ts';
import type { ActiveCompound, EyePass } from './active-compounds.ts';
import type { Projection } from './compound-tree.ts';
import type { DrawSpec, PassDraws } from './draw-specs.ts';
import type { KeptGraph } from './graph/build.ts';
import type { AxisHistory, KdNode } from './kd-tree.ts';
import type { PixelGrid } from './pixel-grid.ts';

const ALL_SPACE = infiniteBox();
const NO_PIXELS: Rect = { x: 0, y: 0, width: 0, height: 0 };

const newMap = <Key, Value>(): Map<Key, Value> => new Map();
const newList = (): View[] => [];

export class FrameGeometry {
  readonly #costModel: CostModel;
  readonly #viewContext: ViewContext;
  readonly #sampleCount: number;
  /** This frame's edges, by the passes that the graph was built with. */
  readonly #edges = new Map<EyePass, PassDraws['edges']>();
  /** One view for each sample. */
  readonly #views = new Map<PixelGrid, Map<Projection, View[]>>();
  readonly #sceneFootprints = new Map<View, Map<Content, Rect>>();

  constructor(costModel: CostModel, viewContext: ViewContext, samples: number) {
    this.#costModel = costModel;
    this.#viewContext = viewContext;
    this.#sampleCount = samples;
  }

  /** Brings the graph's k-d trees up to date with this frame's passes. Call it before asking about a draw. */
  placeBoxes(graph: KeptGraph, passes: PassDraws[], axes: AxisHistory): void {
    for (const [index, { pass, trees }] of graph.passes.entries()) {
      const { edges } = passes[index];
      this.#edges.set(pass, edges);
      for (const { tree, spec } of trees)
        tree.update(edges[spec.content], this.#costModel, this.view(spec.compound), axes);
    }
  }

  view({ grid, node: { projection }, pass }: ActiveCompound, sample = 0): View {
    const views = getOrInsert(getOrInsert(this.#views, grid, newMap), projection, newList);
    return (views[sample] ??= grid.viewOf(computeView(pass.screen, pass.eye, projection, this.#viewContext), [
      sample,
      this.#sampleCount,
    ]));
  }

  /** The pixels that a draw can touch in any of its samples. */
  footprint({ compound, kind, content }: DrawSpec, kdNode?: KdNode): Rect {
    const costModel = this.#costModel;
    const view = this.view(compound);
    // Only a flat draw is clipped to its box, since an opaque one takes whole pages. Wide points reach out of any box.
    if (kdNode && kind === 'flat' && costModel.overhang === 0)
      return this.#project((kdNode.extent ??= costModel.extent(kdNode.box, content)), view);
    const ofView = getOrInsert(this.#sceneFootprints, view, () => new Map());
    return getOrInsert(ofView, content, () => this.#project(costModel.extent(ALL_SPACE, content), view));
  }

  /** The fields of a draw's task that say what it draws. */
  drawFields(spec: DrawSpec, kdNode?: KdNode): Pick<DrawTask, 'content' | 'view' | 'box' | 'range' | 'layered'> {
    const { compound, kind, content } = spec;
    const edges = kind === 'whole' ? undefined : this.#edges.get(compound.pass)?.[content];
    const edgeRange = kdNode?.edgeRange ?? spec.edgeRange;
    return {
      content,
      view: this.view(compound),
      box: kdNode?.box ?? ALL_SPACE,
      range: edges ? [edges[edgeRange[0]], edges[edgeRange[1]]] : WHOLE,
      layered: kind === 'layered',
    };
  }

  #project(extent: Box, view: View): Rect {
    if (isEmptyBox(extent)) return NO_PIXELS;
    // The other samples lie less than a pixel from the first.
    const margin = this.#sampleCount > 1 ? 2 : 1;
    const overhang = this.#costModel.overhang * (view.pixelRatio ?? 1);
    return screenBounds(view, extent, margin + overhang * Math.max(view.density[0], view.density[1]));
  }
}
