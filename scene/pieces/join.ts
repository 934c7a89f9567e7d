// Joins the assets of a source's pieces into one, so that nothing else needs to know about pieces.
import { sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import { emptyBox, uniteBoxes } from '../../common/geometry.ts';
import { renumberTextures } from '../../formats/types.ts';
import type { Asset, DataArray, ModelAsset, NamedPart } from '../asset.ts';
import { digestOf } from '../cache/identity.ts';
import { summarizeAsset, summaryRange, uniteSummaries } from '../graph/value-summary.ts';

/** Each array once, with those on points first. */
function joinArrays(models: ModelAsset[]): DataArray[] {
  const all = models.flatMap(({ arrays }) => arrays);
  const ordered = [...all.filter(({ on }) => on === 'points'), ...all.filter(({ on }) => on === 'cells')];
  return [...new Map(ordered.map((array) => [`${array.on} ${array.name}`, array])).values()];
}

function joinScalars(models: ModelAsset[]): ModelAsset['scalar'] {
  const summary = uniteSummaries(models.flatMap(summarizeAsset)).at(0);
  return summary && { name: summary.name, range: summaryRange(summary), extremes: summary.extremes };
}

const shift = (index: number | undefined, by: number) => (index === undefined ? undefined : index + by);

function joinModels(models: ModelAsset[]): ModelAsset {
  const namedParts: NamedPart[] = [];
  const joined: ModelAsset = {
    ...models[0],
    kind: 'model',
    id: digestOf(models.map(({ id }) => id)),
    bounds: models.map(({ bounds }) => bounds).reduce(uniteBoxes, emptyBox()),
    arrays: joinArrays(models),
    scalar: joinScalars(models),
    skipped: sum(models.map(({ skipped }) => skipped)),
    solidCells: sum(models.map(({ solidCells = 0 }) => solidCells)),
    namedParts,
    parts: [],
    placements: [],
    textures: [],
  };
  for (const model of models) {
    const [firstPart, firstTexture, firstNamed] = [joined.parts.length, joined.textures.length, namedParts.length];
    for (const part of model.parts) {
      joined.parts.push({
        ...part,
        material: renumberTextures(part.material, (index) => index + firstTexture),
      });
    }
    for (const { part, namedPart, ...placement } of model.placements) {
      joined.placements.push({ ...placement, part: firstPart + part, namedPart: shift(namedPart, firstNamed) });
    }
    for (const named of model.namedParts ?? []) namedParts.push({ ...named, parent: shift(named.parent, firstNamed) });
    for (const texture of model.textures) joined.textures.push(texture);
  }
  return joined;
}

/** The pieces keep their order, which is their order in the scene. */
export function joinPieces(assets: Asset[]): Asset {
  if (assets.length === 1) return assets[0];
  const models = assets.filter((asset) => asset.kind === 'model');
  if (models.length < assets.length) throw new InputError('volumes cannot be the pieces of one model');
  return joinModels(models);
}
