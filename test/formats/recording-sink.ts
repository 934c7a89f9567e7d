// A sink that keeps everything as plain arrays, and holds readers to the contract of `Sink`.
import { expect } from 'chai';
import { getOrInsert } from '../../common/collections.ts';
import { readModelFile } from '../../formats/index.ts';

const CORNERS = { triangles: 3, lines: 2, points: 1 };
const WIDTHS = { positions: 3, normals: 3, colors: 4, coords: 2 };

/** Adds a batch of `count` elements to `columns`, which must have had the same attributes so far. */
function addBatch(columns, batch, count) {
  const names = Object.keys(batch).filter((name) => batch[name]);
  if (Object.keys(columns).length > 0) expect(names).to.have.members(Object.keys(columns));
  for (const name of names) {
    if (name in WIDTHS) expect(batch[name].length, name).to.equal(count * WIDTHS[name]);
    columns[name] ??= [];
    for (const value of batch[name]) columns[name].push(value);
  }
}

class RecordedPart {
  columns = {};
  faceKeys = [];

  constructor(header, placements) {
    Object.assign(this, header);
    this.place = (matrix, namedPart) => placements.push({ part: this, matrix, namedPart });
  }

  append(indices, { continues, ...corners } = {}, faceKeys = []) {
    if (continues) expect(3 * continues.length).to.equal(indices.length);
    this.faceKeys.push(...faceKeys);
    expect(indices.length % CORNERS[this.primitive]).to.equal(0);
    addBatch(this.columns, { indices, ...corners }, indices.length);
  }

  get indices() {
    return this.columns.indices;
  }

  get count() {
    return this.indices.length / CORNERS[this.primitive];
  }

  /** An attribute at every corner, whether the part or its pool holds it. */
  at(name) {
    const [width, own] = [WIDTHS[name], this.columns[name]];
    const values = own ?? this.pool.columns[name];
    const startOf = (index, corner) => width * (own ? corner : index);
    return values && this.indices.map(startOf).map((start) => values.slice(start, start + width));
  }
}

/** Reads a file, and returns all that the reader handed over. */
export async function record(path, options = {}) {
  const result = {
    parts: [],
    placements: [],
    namedParts: [],
    covered: [],
    solidCells: 0,
    textures: [],
    arrays: [],
    sideFiles: [],
    warnings: [],
  };
  const partIndices = new Map();
  const sink = {
    pool: () => ({
      columns: {},
      append(positions, attributes = {}) {
        addBatch(this.columns, { positions, ...attributes }, positions.length / 3);
      },
    }),
    part: (header) => result.parts[result.parts.push(new RecordedPart(header, result.placements)) - 1],
    texture: (name, image, wrap, filter) => result.textures.push({ name, image: Buffer.from(image), wrap, filter }) - 1,
    volume(header) {
      result.volume = { ...header };
      const columns = {};
      return {
        append(samples) {
          expect(samples.constructor).to.equal((result.volume.type ??= samples.constructor));
          addBatch(columns, { samples });
          result.volume.samples = columns.samples;
        },
      };
    },
    arrays: (arrays, chosen) => Object.assign(result, { arrays, chosen }),
    coverValues: (values) => (result.covered = result.covered.concat(Array.from(values))),
    solidCells: (count) => (result.solidCells += count),
    namedPart: (name, parent) =>
      getOrInsert(partIndices, `${parent} ${name}`, () => result.namedParts.push({ name, parent }) - 1),
    patientSpace: (space) => (result.patientSpace = space),
    zUp: (front) => (result.zUpFront = front),
    dependsOn: (side) => result.sideFiles.push(side),
    progress: (fraction) => expect(fraction).to.be.within(0, 1),
    warn: (message) => result.warnings.push(message),
  };
  await readModelFile(path, sink, options);
  for (const part of result.parts) {
    const vertexCount = part.pool.columns.positions.length / 3;
    expect(
      part.indices.every((index) => index < vertexCount),
      'indices are in range',
    ).to.equal(true);
    if (part.coords !== 'none') expect(part.columns.coords ?? part.pool.columns.coords, 'coordinates').to.exist;
  }
  if (result.volume) expect(result.volume.samples).to.have.length(result.volume.dims.reduce((a, b) => a * b));
  return result;
}

/** The triangles that are left once those that lie against a face of another pool have been dropped. */
export function countOuterTriangles({ parts }) {
  const isWall = (key, pool) => key && parts.some((other) => other.pool !== pool && other.faceKeys.includes(-key));
  const counts = parts
    .filter(({ primitive }) => primitive === 'triangles')
    .map(({ count, faceKeys, pool }) => count - faceKeys.filter((key) => isWall(key, pool)).length);
  return counts.reduce((sum, count) => sum + count, 0);
}
