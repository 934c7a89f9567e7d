import type { Bucket } from './cells.ts';
import { givenNormals, triangleNormals } from './normals.ts';
import { packPages, type PackedPage } from './pack.ts';
import { clusterLines, clusterPoints } from './slots.ts';
import { clusterTriangles } from './strips.ts';
import { connect, findTwins, weld } from './topology.ts';
import type { Workspace } from './workspace.ts';

export interface Paginated {
  pages: PackedPage[];
  /** For each corner of the triangles that are not the bucket's own. */
  guestNormals: Int32Array;
}

/** Turns primitives that fit in memory into pages. */
export function paginate(bucket: Bucket, workspace: Workspace): Paginated {
  if (bucket.layout.corners === 3) {
    const topology = connect(weld(bucket, workspace), workspace);
    const normals = triangleNormals(bucket, topology, bucket.seamNormals, workspace);
    const twins = findTwins(bucket, topology, normals, workspace);
    const slots = clusterTriangles(bucket, topology.across, twins, workspace);
    return { pages: packPages(bucket, normals, slots, workspace), guestNormals: normals.slice(3 * bucket.ids.length) };
  }
  const normals = givenNormals(bucket, workspace);
  const slots =
    bucket.layout.corners === 2
      ? clusterLines(bucket, findTwins(bucket, weld(bucket, workspace), normals, workspace), workspace)
      : clusterPoints(bucket, workspace);
  return { pages: packPages(bucket, normals, slots, workspace), guestNormals: new Int32Array(0) };
}
