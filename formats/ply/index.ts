// Stanford PLY, in its three encodings.
import { InputError } from '../../common/errors.ts';
import type { DataArray } from '../types.ts';
import { findArray, listArrays } from '../writers/arrays.ts';
import { readImage } from '../io/images.ts';
import { MeshWriter, plainMaterial, VERTICES_MAX, type LazyPart } from '../writers/mesh-writer.ts';
import type { SpillingArray } from '../io/spilling-array.ts';
import { SideFiles } from '../io/side-files.ts';
import type { ReadOptions, AssetSink, VertexPool } from '../sink.ts';
import { withReader, reportProgress, fileStart, type FilePosition } from '../io/byte-reader.ts';
import { TextReader } from '../io/text-reader.ts';
import { findColors, type RereadElement } from './colors.ts';
import { PlyFaceReader, type PlyFaceLayout } from './faces.ts';
import { findProperty, readHeader, type PlyElement, type PlyHeader } from './header.ts';
import { PlyRecordReader } from './records.ts';
import { findGeometry, readVertices, storePositions, type PlyVertexLayout } from './vertices.ts';

/** Properties that are part of the model itself. Any other single value is offered as an array. */
const STANDARD_PROPERTY = /^(n?[xyz]|normal_[xyz]|(diffuse_)?(red|green|blue|alpha)|texnumber|vertex[12])$/i;

interface PlyArray extends DataArray {
  element: PlyElement;
  propertyIndex: number;
}

function findArrays(element: PlyElement, on: DataArray['on']): PlyArray[] {
  return element.properties.flatMap(({ name, lengthType }, propertyIndex) =>
    lengthType || STANDARD_PROPERTY.test(name) ? [] : [{ name, on, components: 1, element, propertyIndex }],
  );
}

/** The elements to draw. In a file with faces, the edges only describe those faces and are not drawn. */
function drawnElements({ elements }: PlyHeader): PlyElement[] {
  const named = (...names: string[]) => elements.filter(({ name, count }) => count > 0 && names.includes(name));
  const surfaces = named('face', 'tristrips');
  return surfaces.length > 0 ? surfaces : named('edge');
}

class PlyReader {
  readonly #reader: TextReader;
  readonly #sink: AssetSink;
  readonly #sideFiles: SideFiles;
  readonly #header: PlyHeader;
  readonly #vertex: PlyElement;
  readonly #drawn: PlyElement[];
  readonly #chosen: PlyArray | undefined;
  readonly #pool: VertexPool;
  readonly #writer: MeshWriter;
  /** Where each element starts in the file, for those that have been reached. */
  readonly #starts: FilePosition[];
  #positions: SpillingArray | undefined;

  constructor(reader: TextReader, sink: AssetSink, options: ReadOptions) {
    this.#reader = reader;
    this.#sink = sink;
    this.#sideFiles = new SideFiles(reader.path, sink, options);
    this.#header = readHeader(reader);
    this.#starts = [reader.position];
    const vertex = this.#header.elements.find(({ name }) => name === 'vertex');
    if (vertex === undefined || findGeometry(vertex).position.length === 0) {
      throw new InputError(`${reader.path}: the header has no "vertex" element with the properties x, y and z`);
    }
    if (vertex.count > VERTICES_MAX) {
      throw new InputError(`${reader.path}: the header claims ${vertex.count} vertices; the most is ${VERTICES_MAX}`);
    }
    this.#vertex = vertex;
    this.#drawn = drawnElements(this.#header);
    const arrays = [...findArrays(vertex, 'points'), ...this.#drawn.flatMap((element) => findArrays(element, 'cells'))];
    // An empty time step is often written without its arrays.
    this.#chosen = vertex.count > 0 ? findArray(reader.path, arrays, options.array) : undefined;
    sink.arrays(listArrays(arrays), this.#chosen?.name);
    this.#pool = sink.pool();
    this.#writer = new MeshWriter(sink);
  }

  async read(): Promise<void> {
    const [reader, sink] = [this.#reader, this.#sink];
    const layout = this.#vertexLayout();
    try {
      for (const [number, element] of this.#header.elements.entries()) {
        this.#starts[number] = reader.position;
        const records = new PlyRecordReader(reader, element, this.#header.encoding);
        if (element === this.#vertex) await readVertices(records, layout, this.#pool, sink);
        else if (this.#drawn.includes(element)) await this.#readFaces(records, layout);
        else for (const _ of records.columns([])) await reportProgress(sink, reader.offset / reader.size);
      }
    } finally {
      this.#positions?.close();
    }
    if (this.#header.encoding === 'ascii' && reader.more() && /^[-+.\d]/.test(reader.word())) {
      throw reader.error('there are more records than the header declares');
    }
    if (this.#drawn.length === 0) this.#writer.sequence(this.#plainPart('points'), this.#vertex.count);
    for (const part of this.#writer.finish()) part.place();
  }

  #vertexLayout(): PlyVertexLayout {
    const geometry = findGeometry(this.#vertex);
    const isTextured = !this.#chosen && this.#header.textures.length > 0 && this.#drawn.length > 0;
    return {
      ...geometry,
      texture: isTextured ? geometry.texture : [],
      scalar: this.#chosen?.element === this.#vertex ? [this.#chosen.propertyIndex] : [],
      color: this.#chosen ? undefined : findColors(this.#vertex, this.#reread),
    };
  }

  async #readFaces(records: PlyRecordReader, vertexLayout: PlyVertexLayout): Promise<void> {
    const { element, reader } = records;
    const textures = this.#chosen ? [] : this.#header.textures;
    const layout: PlyFaceLayout = {
      texcoords: textures.length > 0 ? findProperty(element, 'texcoord') : -1,
      textureNumber: findProperty(element, 'texnumber'),
      scalar: this.#chosen?.element === element ? this.#chosen.propertyIndex : -1,
      // Where both vertices and faces have colours, those of the faces are usually a writer's defaults.
      color: this.#chosen || vertexLayout.color ? undefined : findColors(element, this.#reread),
    };
    const plain = this.#plainPart(element.name === 'edge' ? 'lines' : 'triangles');
    plain.corners = { colors: layout.color !== undefined, coords: layout.texcoords >= 0 || layout.scalar >= 0 };
    if (this.#chosen?.on === 'cells' && layout.scalar < 0) plain.coords = 'none';
    const isTextured = layout.texcoords >= 0 || vertexLayout.texture.length > 0;
    const parts = isTextured ? [] : [plain];
    if (isTextured) for (const name of textures) parts.push(await this.#withTexture(plain, name));
    const faces = new PlyFaceReader(records, layout, {
      writer: this.#writer,
      vertexCount: this.#vertex.count,
      parts,
      positions: () => (this.#positions ??= this.#rereadPositions()),
      error: (cause) => reader.error(cause),
    });
    while (records.left > 0) {
      faces.readBatch();
      await reportProgress(this.#sink, reader.offset / reader.size);
    }
  }

  /** Most files hold only triangles, so positions are not kept until a polygon shows that they are needed. */
  #rereadPositions(): SpillingArray {
    return this.#reread(this.#vertex, (records) => storePositions(records, findGeometry(this.#vertex).position));
  }

  #plainPart(primitive: LazyPart['primitive']): LazyPart {
    const coords = this.#chosen ? 'scalar' : 'none';
    return { pool: this.#pool, primitive, material: plainMaterial('blend'), coords, corners: {} };
  }

  async #withTexture(part: LazyPart, name: string): Promise<LazyPart> {
    const path = this.#sideFiles.require(name, 'texture');
    const texture = this.#sink.texture(path, await readImage(path), ['repeat', 'repeat']);
    return { ...part, material: { ...part.material, texture }, coords: 'texture' };
  }

  readonly #reread: RereadElement = (element, use) => {
    const { elements, encoding } = this.#header;
    const number = elements.indexOf(element);
    const known = Math.min(number, this.#starts.length - 1);
    const reader = new TextReader(this.#starts[known]);
    try {
      for (const earlier of elements.slice(known, number))
        Array.from(new PlyRecordReader(reader, earlier, encoding).columns([]));
      return use(new PlyRecordReader(reader, element, encoding));
    } finally {
      reader.close();
    }
  };
}

export const read = (path: string, sink: AssetSink, options: ReadOptions): Promise<void> =>
  withReader(new TextReader(fileStart(path)), (reader) => new PlyReader(reader, sink, options).read());
