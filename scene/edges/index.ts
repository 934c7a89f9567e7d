// Adds the edges of a model's surfaces to its asset, as parts of lines that are placed as those surfaces are.
import { getOrInsert, groupBy } from '../../common/collections.ts';
import { fullPages, type Asset } from '../asset.ts';
import { digestOf } from '../cache/identity.ts';
import type { JobRunner } from '../jobs/job.ts';
import type { EdgeKind } from './edge-finder.ts';
import type { EdgedSurface } from './edge-job.ts';

export async function addEdges(runner: JobRunner, asset: Asset, kind: EdgeKind): Promise<Asset> {
  if (asset.kind !== 'model') return asset;
  // The pieces and materials of one named part are one surface, so no border shows between them.
  const groups = groupBy(
    asset.placements.filter(({ part }) => asset.parts[part].primitive === 'triangles'),
    ({ part, ...rest }) => JSON.stringify([rest, asset.parts[part].origin]),
  );
  const [surfaces, surfaceIndices] = [[] as EdgedSurface[], new Map<string, number>()];
  const uses = [...groups.values()].map((placements) => {
    const members = [...new Set(placements.map(({ part }) => part))];
    const index = getOrInsert(surfaceIndices, members.join(), () => {
      const parts = members.map((member) => {
        const { hasColors, coords, polygons } = asset.parts[member];
        return { hasColors, coords, polygons, pages: fullPages(asset.parts[member]) };
      });
      return surfaces.push({ origin: asset.parts[members[0]].origin, parts }) - 1;
    });
    return { placement: placements[0], index };
  });
  const lines = await runner.run({ kind: 'edges', input: { surfaces, kind } });
  const parts = [...asset.parts];
  const partIndices = lines.map((part) => part && parts.push(part) - 1);
  const added = uses.flatMap(({ placement, index }) => {
    const part = partIndices[index];
    return part === null ? [] : [{ ...placement, part }];
  });
  return { ...asset, id: digestOf([asset.id, kind]), parts, placements: [...asset.placements, ...added] };
}
