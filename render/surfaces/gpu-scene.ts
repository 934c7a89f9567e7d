// The surfaces of a scene as tables on the GPU. They are written when the scene changes, and not for each frame.
//
// An instance is one group of pages in one place. It has five entries: three rows of its matrix to the world; the low
// parts of that matrix's translation, and its first place in the scene; its group, its material, the number of its first
// page in scene order, and its depth bias.
import { groupBy, sum } from '../../common/collections.ts';
import { InputError } from '../../common/errors.ts';
import type { Matrix } from '../../common/geometry.ts';
import type { BlobSource, Part } from '../../scene/asset.ts';
import type { RenderList, SurfaceItem } from '../../scene/render-list.ts';
import type { PlaneLists } from '../clip.ts';
import { biasStep } from '../depth-bias.ts';
import type { PassGraph, Resources } from '../graph/pass-graph.ts';
import { EntryWriter, Table, tableEntriesMax } from '../graph/table.ts';
import type { BlobList } from './blob-pool.ts';
import { colorMapOf, mapsOf, Materials, needsPbr, pbrOf, textureOf } from './materials.ts';
import { countGroups, GROUP_PAGES, PageTables } from './page-tables.ts';

export const INSTANCE_ENTRIES = 5;
const UPLOAD_INSTANCES = 1 << 14;
const IDENTITY_ROWS = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0);

/** Instances that the same passes draw. They lie together in the table. */
export interface Bucket {
  blending: 'opaque' | 'cutout' | 'transparent';
  firstInstance: number;
  instances: number;
  /** Counted for each instance. */
  pages: number;
  meshlets: number;
  /** Overrides, by which the shaders leave out what none of its items uses. */
  features: Record<
    'MARKS' | 'ROUND' | 'TUBES' | 'TRANSPARENT' | 'VERTEX_COLORS' | 'TEXTURES' | 'COLOR_MAPS' | 'PBR_MAPS',
    boolean
  >;
  /** Whether any item has a metallic-roughness material, and whether any needs it shaded as one. */
  hasPbr: boolean;
  needsPbr: boolean;
  /** Whether any item has clipping planes of its own. */
  hasPlanes: boolean;
}

export interface GpuScene {
  buckets: Bucket[];
  pageBlobs: BlobList;
  tileBlobs: BlobList;
  planeLists: PlaneLists;
  /** The pages of each content, counted for each instance, and the number after the last place. */
  pageCounts: { opaque: number; transparent: number };
  placeCount: number;
  resources: Resources;
}

const copiesOf = (item: SurfaceItem): number => item.instances?.count ?? 1;
const placesOf = ({ count }: Part, shift: number): number => Math.ceil(count / 2 ** shift);
const blendingOf = ({ transparent, part }: SurfaceItem): Bucket['blending'] =>
  transparent ? 'transparent' : part.material.alpha === 'mask' ? 'cutout' : 'opaque';

function describeBucket(items: SurfaceItem[], firstInstance: number, meshletCounts: Map<Part, number>): Bucket {
  const total = (count: (part: Part) => number): number => sum(items.map((item) => copiesOf(item) * count(item.part)));
  return {
    blending: blendingOf(items[0]),
    firstInstance,
    instances: total(countGroups),
    pages: total(({ pages }) => pages.length),
    meshlets: total((part) => meshletCounts.get(part)!),
    features: {
      MARKS: items[0].part.primitive !== 'triangles',
      ROUND: items[0].radius !== undefined,
      TUBES: items.some(({ radius, part }) => radius && part.primitive === 'lines'),
      TRANSPARENT: blendingOf(items[0]) === 'transparent',
      VERTEX_COLORS: items.some(({ part }) => part.hasColors || part.material.alpha === 'mask'),
      TEXTURES: items.some(textureOf),
      COLOR_MAPS: items.some(colorMapOf),
      PBR_MAPS: items.some((item) => mapsOf(item).some(Boolean)),
    },
    hasPbr: items.some(pbrOf),
    needsPbr: items.some(needsPbr),
    hasPlanes: items.some(({ clip }) => clip?.length),
  };
}

/** The earlier one wins where a point or line lies on a triangle. Within one node, the point or line does. */
function pullSigns(ordered: SurfaceItem[]): (item: SurfaceItem) => number {
  const last = ordered.findLast(({ part }) => part.primitive === 'triangles');
  return ({ part, place, node }) => {
    if (!last || part.primitive === 'triangles') return 0;
    return place < last.place || node === last.node ? 1 : -1;
  };
}

/** Writes the rows of `matrix` times the 3x4 matrix at `rows[at]`, and then the low parts of the translation. */
function writeMatrix(writer: EntryWriter, matrix: Matrix, rows: Float64Array, at: number): void {
  const product = (row: number, column: number): number =>
    matrix[row] * rows[at + column] + matrix[4 + row] * rows[at + 4 + column] + matrix[8 + row] * rows[at + 8 + column];
  const [x, y, z] = [product(0, 3) + matrix[12], product(1, 3) + matrix[13], product(2, 3) + matrix[14]];
  writer.floats(product(0, 0), product(0, 1), product(0, 2), x);
  writer.floats(product(1, 0), product(1, 1), product(1, 2), y);
  writer.floats(product(2, 0), product(2, 1), product(2, 2), z);
  writer.floats(x - Math.fround(x), y - Math.fround(y), z - Math.fround(z));
}

export class SceneUploader {
  readonly #graph: PassGraph;
  readonly #blobs: BlobSource;
  readonly #tables: Record<'instances' | 'pageGroups' | 'pages' | 'materials' | 'textureLevels', Table>;
  readonly #writer = new EntryWriter(UPLOAD_INSTANCES * INSTANCE_ENTRIES);
  #entriesWritten = 0;

  constructor(graph: PassGraph, blobs: BlobSource) {
    const table = (): Table => new Table(graph);
    this.#graph = graph;
    this.#blobs = blobs;
    this.#tables = {
      instances: table(),
      pageGroups: table(),
      pages: table(),
      materials: table(),
      textureLevels: table(),
    };
  }

  /** The scene that it returned before is of no use afterwards. */
  async upload(list: RenderList): Promise<GpuScene> {
    const ordered = list.surfaces.toSorted((a, b) => a.place - b.place);
    const parts = [...new Set(ordered.map(({ part }) => part))];
    const meshletCounts = new Map(parts.map((part) => [part, sum(part.pages.map(({ meshlets }) => meshlets))]));
    const [pageTables, materials] = [new PageTables(parts, biasStep(list) / 2), new Materials()];
    const ranks = new Map([...ordered, ...list.custom].sort((a, b) => a.place - b.place).map((item, i) => [item, i]));
    const pullSignOf = pullSigns(ordered);
    this.#start(sum(ordered.map((item) => copiesOf(item) * countGroups(item.part))));

    const buckets: Bucket[] = [];
    const pageCounts = { opaque: 0, transparent: 0 };
    for (const items of groupBy(
      ordered,
      (item) => `${blendingOf(item)} ${item.part.primitive === 'triangles'} ${!item.radius}`,
    ).values()) {
      buckets.push(describeBucket(items, sum(buckets.map(({ instances }) => instances)), meshletCounts));
      for (const item of items) {
        const { part, matrix } = item;
        const bytes = item.instances && (await this.#blobs.read(item.instances.blob));
        const rows = bytes ? new Float64Array(bytes.buffer, bytes.byteOffset, 12 * copiesOf(item)) : IDENTITY_ROWS;
        const [material, bias] = [materials.add(item, pullSignOf(item)), ranks.get(item)! * biasStep(list)];
        const content = item.transparent ? 'transparent' : 'opaque';
        for (let copy = 0; copy < copiesOf(item); copy++, pageCounts[content] += part.pages.length) {
          for (let group = 0; group < countGroups(part); group++) {
            writeMatrix(this.#writer, matrix, rows, 12 * copy);
            this.#writer.integers(item.place + copy * placesOf(part, list.placeShift));
            this.#writer.integers(pageTables.firstGroupOf(part) + group, material);
            this.#writer.integers(pageCounts[content] + group * GROUP_PAGES).floats(bias);
            if (this.#writer.length === this.#writer.words.length) this.#flush();
          }
        }
      }
    }
    this.#flush();

    const tables = this.#tables;
    const resources = {
      instances: tables.instances.view,
      pageGroups: tables.pageGroups.fill(pageTables.groups.words),
      pages: tables.pages.fill(pageTables.pages.words),
      materials: tables.materials.fill(materials.toTable()),
      textureLevels: tables.textureLevels.fill(Uint32Array.from(materials.textureLevels)),
    };
    const last = ordered.at(-1);
    const placeCount = last ? last.place + copiesOf(last) * placesOf(last.part, list.placeShift) : 1;
    const { tiles: tileBlobs, planeLists } = materials;
    return { buckets, pageBlobs: pageTables.blobs, tileBlobs, planeLists, pageCounts, placeCount, resources };
  }

  #start(instances: number): void {
    const limit = Math.floor(tableEntriesMax(this.#graph.device) / INSTANCE_ENTRIES);
    if (instances > limit) throw new InputError(`The scene has ${instances} instances, and this GPU holds ${limit}.`);
    this.#graph.submit();
    this.#tables.instances.reserve(instances * INSTANCE_ENTRIES);
    this.#writer.length = this.#entriesWritten = 0;
  }

  #flush(): void {
    this.#tables.instances.write(this.#entriesWritten, this.#writer.words.subarray(0, this.#writer.length));
    this.#entriesWritten += this.#writer.length / 4;
    this.#writer.length = 0;
  }
}
