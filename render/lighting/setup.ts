// What the passes that light surfaces and volumes are joined with.
import type { Resources } from '../graph/pass-graph.ts';
import type { Overrides } from '../graph/pipelines.ts';

/** The sides of maps in texels, which are multiples of 8, and how the maps for occlusion lie in their texture. */
export const LIGHTING_CONSTANTS = { SHADOW_SIDE: 2048, OCCLUSION_SIDE: 400, OCCLUSION_COLUMNS: 6, OCCLUSION_AXES: 24 };

export interface LightingSetup {
  shaders: string[];
  overrides: Overrides;
  resources: Resources;
}

export const NO_LIGHTING: LightingSetup = {
  shaders: ['shade/light', 'lighting/surface', 'lighting/none'],
  overrides: {},
  resources: {},
};
