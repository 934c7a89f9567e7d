// Finds the uniform grids of an XDMF file and the time of each, and describes one as plain JSON.
import { groupBy } from '../../common/collections.ts';
import { isPieceName } from '../grid/dataset.ts';
import { errorAt, quote } from '../io/byte-reader.ts';
import { readWhole } from '../io/file-array.ts';
import { numbersAttribute, type XmlElement } from '../io/xml-tree.ts';
import type { ReadListener } from '../sink.ts';
import { describeItem, openItem, parseCounts, UnreadItemError, type DataItem } from './data-items.ts';
import { DEPTH_MAX, keyword, type XdmfDocument } from './document.ts';

export interface GridLeaf {
  element: XmlElement;
  part: string[];
  /** Absent if the grid is shown at every step. */
  time?: number;
  /** The temporal collection that it is a step of, or else the domain. */
  series: XmlElement;
}

export interface XdmfTopology {
  type: string;
  /** The points of a structured grid on each axis, slowest first; or the number of cells, if the file gives it. */
  dims: number[];
  nodesPerCell?: number;
  /** The index of the first point. */
  base: number;
  items: DataItem[];
}

export interface XdmfAttribute {
  name: string;
  on: 'points' | 'cells';
  isActive: boolean;
  isVector: boolean;
  item: DataItem;
}

export interface XdmfGrid {
  part: string[];
  topology: XdmfTopology;
  geometry: { type: string; items: DataItem[] };
  attributes: XdmfAttribute[];
}

/** The times that a collection gives for all its children at once. */
async function readTimeList(document: XdmfDocument, collection: XmlElement): Promise<(index: number) => number> {
  const time = collection.children.find(({ name }) => name === 'time');
  const [item] = time ? await document.children(time, 'dataitem') : [];
  if (!time || !item) return (index) => index;
  const values = readWhole(await openItem(await describeItem(document, item), document.sideFiles));
  if (keyword(time, 'timetype', 'type') === 'hyperslab') return (index) => values[0] + index * values[1];
  return (index) => values[index] ?? index;
}

function readOwnTime(grid: XmlElement): number | undefined {
  const time = grid.children.find(({ name, attributes }) => name === 'time' && attributes.value);
  return time && numbersAttribute(time, 'value', [NaN])[0];
}

export async function findLeaves(document: XdmfDocument, path: string): Promise<GridLeaf[]> {
  const leaves: GridLeaf[] = [];
  const visit = async (parent: XmlElement, above: Omit<GridLeaf, 'element'>, depth: number): Promise<void> => {
    if (depth > DEPTH_MAX) throw errorAt(parent.position, 'includes or references form a cycle');
    const isTemporal = keyword(parent, 'collectiontype') === 'temporal';
    const listedTime = isTemporal ? await readTimeList(document, parent) : () => above.time;
    for (const [index, element] of (await document.children(parent, 'grid')).entries()) {
      const { name = '' } = element.attributes;
      const part = isTemporal || name === '' || isPieceName(name) ? above.part : [...above.part, name];
      const grid = {
        part,
        time: readOwnTime(element) ?? listedTime(index),
        series: isTemporal ? parent : above.series,
      };
      const type = keyword(element, 'gridtype', 'type') ?? 'uniform';
      if (type === 'uniform') leaves.push({ ...grid, element });
      else if (type === 'collection' || type === 'tree') await visit(element, grid, depth + 1);
      else throw errorAt(element.position, `the grid type ${quote(type)} is not read`);
    }
  };
  const root = await document.root(path);
  for (const domain of await document.children(root, 'domain')) await visit(domain, { part: [], series: domain }, 0);
  if (leaves.length === 0) throw errorAt(root.position, 'it has no <Domain> with a <Grid>');
  return leaves;
}

export const listTimes = (leaves: GridLeaf[]): number[] =>
  [...new Set(leaves.flatMap(({ time }) => time ?? []))].sort((a, b) => a - b);

/** Each series shows its last grids that are not later than the step, or else its first. */
export function selectStep(leaves: GridLeaf[], step: number): GridLeaf[] {
  const now = listTimes(leaves)[step];
  const shown = new Map<XmlElement, number>();
  for (const [series, members] of groupBy(leaves, (leaf) => leaf.series)) {
    const times = listTimes(members);
    shown.set(series, times.findLast((time) => time <= now) ?? times[0]);
  }
  return leaves.filter(({ time, series }) => time === undefined || time === shown.get(series));
}

async function describeItems(document: XdmfDocument, parent: XmlElement): Promise<DataItem[]> {
  const items: DataItem[] = [];
  for (const element of await document.children(parent, 'dataitem')) items.push(await describeItem(document, element));
  return items;
}

async function describeAttributes(document: XdmfDocument, grid: XmlElement, listener?: ReadListener) {
  const attributes: XdmfAttribute[] = [];
  for (const element of await document.children(grid, 'attribute')) {
    const [{ name = '', active }, centre] = [element.attributes, keyword(element, 'center') ?? 'node'];
    const leaveOut = (cause: string) => listener?.warn(`${cause}, so the array ${quote(name)} is left out`);
    if (centre === 'grid') continue;
    if (centre !== 'node' && centre !== 'cell') {
      leaveOut(`${element.position.path}: values with the centre ${quote(centre)} are not read`);
      continue;
    }
    try {
      const [item] = await describeItems(document, element);
      if (item === undefined) throw errorAt(element.position, `the attribute ${quote(name)} has no <DataItem>`);
      const isVector = keyword(element, 'attributetype', 'type') === 'vector';
      attributes.push({ name, on: centre === 'node' ? 'points' : 'cells', isActive: active === '1', isVector, item });
    } catch (error) {
      if (!(error instanceof UnreadItemError)) throw error;
      leaveOut(error.message);
    }
  }
  return attributes;
}

export async function describeGrid(document: XdmfDocument, leaf: GridLeaf, listener?: ReadListener): Promise<XdmfGrid> {
  const { element: grid, part } = leaf;
  const [[topology], [geometry]] = [
    await document.children(grid, 'topology'),
    await document.children(grid, 'geometry'),
  ];
  if (!topology || !geometry) throw errorAt(grid.position, 'a <Grid> needs a <Topology> and a <Geometry>');
  const { dimensions, numberofelements, nodesperelement, baseoffset, offset, order } = topology.attributes;
  if (parseCounts(topology, order).some((node, at) => node !== at)) {
    throw errorAt(topology.position, 'a topology with an Order of its own is not read');
  }
  return {
    part,
    topology: {
      type: keyword(topology, 'topologytype', 'type') ?? '',
      dims: parseCounts(topology, dimensions || numberofelements),
      nodesPerCell: parseCounts(topology, nodesperelement)[0],
      base: parseCounts(topology, baseoffset ?? offset)[0] ?? 0,
      items: await describeItems(document, topology),
    },
    geometry: {
      type: keyword(geometry, 'geometrytype', 'type') ?? 'xyz',
      items: await describeItems(document, geometry),
    },
    attributes: await describeAttributes(document, grid, listener),
  };
}
