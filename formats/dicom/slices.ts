// The slices of a DICOM file: where each lies, and how its pixels are stored. Most files hold one; some hold many frames.
import type { DataSet } from 'dicom-parser';
import { InputError } from '../../common/errors.ts';
import { add, cross, scale, type Vec3 } from '../../common/geometry.ts';
import { PIXEL_DATA, type DicomFile } from './file.ts';

const TAGS = {
  imageType: 'x00080008',
  instanceUid: 'x00080018',
  sliceThickness: 'x00180050',
  echoNumber: 'x00180086',
  spacingBetweenSlices: 'x00180088',
  triggerTime: 'x00181060',
  imagerPixelSpacing: 'x00181164',
  seriesUid: 'x0020000e',
  seriesNumber: 'x00200011',
  acquisitionNumber: 'x00200012',
  instanceNumber: 'x00200013',
  position: 'x00200032',
  orientation: 'x00200037',
  temporalPosition: 'x00200100',
  photometricInterpretation: 'x00280004',
  numberOfFrames: 'x00280008',
  rows: 'x00280010',
  columns: 'x00280011',
  pixelSpacing: 'x00280030',
  bitsAllocated: 'x00280100',
  bitsStored: 'x00280101',
  highBit: 'x00280102',
  pixelRepresentation: 'x00280103',
  rescaleIntercept: 'x00281052',
  rescaleSlope: 'x00281053',
  modalityLut: 'x00283000',
  gridFrameOffsets: 'x3004000c',
  doseGridScaling: 'x3004000e',
  sharedGroups: 'x52009229',
  perFrameGroups: 'x52009230',
  floatPixelData: 'x7fe00008',
  doublePixelData: 'x7fe00009',
};
/** The functional groups in which an enhanced file keeps position, orientation, pixel measures and rescaling. */
const GROUP_TAGS = ['x00209113', 'x00209116', 'x00289110', 'x00289145'];
const FRAMES_MAX = 1 << 20;

export interface PixelLayout {
  rows: number;
  columns: number;
  bitsAllocated: number;
  bitsStored: number;
  highBit: number;
  isSigned: boolean;
}

export interface DicomSlice extends PixelLayout {
  path: string;
  /** Which of its file's frames it is, and how many those are. */
  frame: number;
  frameCount: number;
  instanceUid?: string;
  seriesUid: string;
  seriesNumber?: number;
  /** Of the first pixel's centre, in the patient's space. */
  position?: Vec3;
  /** From one pixel to the next in its row, and to the next in its column. */
  steps: [Vec3, Vec3];
  thickness: number;
  slope: number;
  intercept: number;
  /** Orders slices that lie in one place: the first number that differs decides. */
  order: number[];
  /** Why it cannot be read. That is an error only if its series is the one to show. */
  unsupported?: string;
}

/** The numbers of a decimal or integer string, from the first of these data sets that has it. */
function readNumbers(path: string, dataSets: DataSet[], name: keyof typeof TAGS, count = 1): number[] | undefined {
  const text = dataSets.map((dataSet) => dataSet.string(TAGS[name])).find(Boolean);
  const numbers = text?.split('\\').map(Number);
  if (numbers && (numbers.length < count || !numbers.every(Number.isFinite)))
    throw new InputError(`${path}: its element ${TAGS[name].replace(/x(.{4})(.*)/, '($1,$2)')} is damaged`);
  return numbers;
}

function readLayout(dataSet: DataSet): PixelLayout {
  const read = (name: keyof typeof TAGS): number | undefined =>
    dataSet.elements[TAGS[name]]?.length === 2 ? dataSet.uint16(TAGS[name]) : undefined;
  const bitsAllocated = read('bitsAllocated') ?? 0;
  const bitsStored = read('bitsStored') ?? bitsAllocated;
  return {
    rows: read('rows') ?? 0,
    columns: read('columns') ?? 0,
    bitsAllocated,
    bitsStored,
    highBit: read('highBit') ?? bitsStored - 1,
    isSigned: read('pixelRepresentation') === 1,
  };
}

function findUnsupported(dataSet: DataSet, { bitsAllocated, bitsStored, highBit }: PixelLayout): string | undefined {
  if (!dataSet.elements[PIXEL_DATA]) return 'floating-point pixels are not read';
  if (!/^MONOCHROME[12]$/.test(dataSet.string(TAGS.photometricInterpretation) ?? 'MONOCHROME2'))
    return 'colour images are not read';
  if (![8, 16, 32].includes(bitsAllocated)) return `pixels of ${bitsAllocated} bits are not read`;
  if (bitsStored < 1 || bitsStored > highBit + 1 || highBit >= bitsAllocated)
    return 'its bits do not fit in its pixels';
  if (dataSet.string(TAGS.imageType)?.includes('MOSAIC'))
    return 'mosaic images are not read; convert the series to NIfTI';
  return dataSet.elements[TAGS.modalityLut] && 'images with a modality lookup table are not read';
}

/** Where to look for a frame's attributes: its own functional groups, the shared ones, and then the file. */
function attributeSources(dataSet: DataSet, frame: number): DataSet[] {
  const item = (parent: DataSet | undefined, tag: string, index = 0) => parent?.elements[tag]?.items?.[index]?.dataSet;
  const groups = [item(dataSet, TAGS.perFrameGroups, frame), item(dataSet, TAGS.sharedGroups)];
  return [...groups.flatMap((group) => GROUP_TAGS.flatMap((tag) => item(group, tag) ?? [])), dataSet];
}

/** Empty for a file that is no image, such as a report or a DICOMDIR. */
export function listSlices({ path, dataSet }: DicomFile): DicomSlice[] {
  if (![PIXEL_DATA, TAGS.floatPixelData, TAGS.doublePixelData].some((tag) => dataSet.elements[tag])) {
    if (dataSet.elements[TAGS.bitsAllocated])
      throw new InputError(`${path}: this DICOM file is cut off before its pixels`);
    return [];
  }
  const layout = readLayout(dataSet);
  const ofFile = (name: keyof typeof TAGS) => readNumbers(path, [dataSet], name);
  const frameCount = ofFile('numberOfFrames')?.[0] || 1;
  if (!Number.isInteger(frameCount) || frameCount < 1 || frameCount > FRAMES_MAX)
    throw new InputError(`${path}: it claims ${frameCount} frames; the limit is ${FRAMES_MAX}`);
  const common = {
    ...layout,
    path,
    frameCount,
    instanceUid: dataSet.string(TAGS.instanceUid),
    seriesUid: dataSet.string(TAGS.seriesUid) ?? '',
    seriesNumber: ofFile('seriesNumber')?.[0],
    unsupported: findUnsupported(dataSet, layout),
  };
  const ordering = ['temporalPosition', 'triggerTime', 'echoNumber', 'acquisitionNumber', 'instanceNumber'] as const;
  const order = ordering.map((name) => ofFile(name)?.[0] ?? 0);
  // Dose grids and nuclear medicine give one position, and offsets or a spacing for the frames after the first.
  const frameOffsets = readNumbers(path, [dataSet], 'gridFrameOffsets', frameCount);
  const frameSpacing = dataSet.elements[TAGS.perFrameGroups] ? 0 : (ofFile('spacingBetweenSlices')?.[0] ?? 0);

  return Array.from({ length: frameCount }, (_, frame) => {
    const sources = attributeSources(dataSet, frame);
    const read = (name: keyof typeof TAGS, count = 1) => readNumbers(path, sources, name, count);
    const cosines = read('orientation', 6) ?? [1, 0, 0, 0, 1, 0];
    const [alongRow, alongColumn] = [cosines.slice(0, 3), cosines.slice(3, 6)] as Vec3[];
    const [betweenRows, betweenColumns] = read('pixelSpacing', 2) ?? read('imagerPixelSpacing', 2) ?? [1, 1];
    const first = read('position', 3) ?? (frameCount > 1 ? [0, 0, 0] : undefined);
    const offset = frameOffsets ? frameOffsets[frame] - frameOffsets[0] : frame * frameSpacing;
    return {
      ...common,
      frame,
      position: first && add(first.slice(0, 3) as Vec3, scale(cross(alongRow, alongColumn), offset)),
      steps: [scale(alongRow, betweenColumns), scale(alongColumn, betweenRows)],
      thickness: read('sliceThickness')?.[0] || 1,
      slope: (read('rescaleSlope') ?? read('doseGridScaling'))?.[0] || 1,
      intercept: read('rescaleIntercept')?.[0] ?? 0,
      order: [...order, frame],
    };
  });
}
