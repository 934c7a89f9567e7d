// Writes small DICOM files.
import { deflateRawSync } from 'node:zlib';
import { bytes, pack } from './files.ts';

export const PATIENT = 'Doe^Jane';
export const SYNTAX = Object.fromEntries(
  Object.entries({
    implicit: '',
    explicit: '.1',
    deflated: '.1.99',
    bigEndian: '.2',
    rle: '.5',
    jpeg: '.4.50',
    losslessJpeg: '.4.70',
    jpegLs: '.4.80',
    jpeg2000: '.4.90',
    mpeg: '.4.100',
  }).map(([name, suffix]) => [name, `1.2.840.10008.1.2${suffix}`]),
);

// prettier-ignore
const ELEMENTS = {
  imageType: '00080008 CS', uid: '00080018 UI', description: '0008103e LO', patient: '00100010 PN',
  thickness: '00180050 DS', series: '0020000e UI', seriesNumber: '00200011 IS', instance: '00200013 IS',
  position: '00200032 DS', orientation: '00200037 DS', planePosition: '00209113 SQ', photometric: '00280004 CS',
  frames: '00280008 IS', rows: '00280010 US', columns: '00280011 US', spacing: '00280030 DS', allocated: '00280100 US',
  stored: '00280101 US', highBit: '00280102 US', signed: '00280103 US', intercept: '00281052 DS', slope: '00281053 DS',
  pixelMeasures: '00289110 SQ', shared: '52009229 SQ', perFrame: '52009230 SQ', pixels: '7fe00010 OW',
};
const UNDEFINED_LENGTH = 2 ** 32 - 1;

const padded = (content) => bytes(content, Buffer.alloc(content.length % 2));
const item = (content, tag = 0xe000) => bytes(pack('Uint16', [0xfffe, tag]), pack('Uint32', [content.length]), content);

function element(spec, value, syntax) {
  const [tag, vr] = spec.split(' ');
  const put = (type, ...numbers) => pack(type, numbers, syntax !== SYNTAX.bigEndian);
  const encodings = {
    US: () => put('Uint16', value),
    SQ: () => bytes(value.map((each) => item(dataSet(each, syntax)))),
    OW: () =>
      value.fragments
        ? bytes(
            item(bytes()),
            value.fragments.map((each) => item(padded(each))),
            item(bytes(), 0xe0dd),
          )
        : put('Uint16', ...value),
  };
  const content = encodings[vr]?.() ?? padded([value].flat().join('\\'));
  const length = value.fragments ? UNDEFINED_LENGTH : content.length;
  const explicit = vr === 'SQ' || vr === 'OW' ? [vr, '\0\0', put('Uint32', length)] : [vr, put('Uint16', length)];
  const head = put('Uint16', parseInt(tag.slice(0, 4), 16), parseInt(tag.slice(4), 16));
  return bytes(head, syntax === SYNTAX.implicit ? put('Uint32', length) : explicit, content);
}

const dataSet = (values, syntax) =>
  bytes(
    Object.entries(ELEMENTS).flatMap(([name, spec]) =>
      values[name] === undefined ? [] : element(spec, values[name], syntax),
    ),
  );

/** A slice of 2 rows and 3 columns unless `values` say otherwise. `pixels` is a list of words, or `{ fragments }`. */
export function dicom(values, syntax = SYNTAX.explicit) {
  const usual = { imageType: 'ORIGINAL', description: PATIENT, patient: PATIENT, series: '1.2', position: [0, 0, 0] };
  const body = dataSet({ ...usual, rows: 2, columns: 3, allocated: 16, pixels: [1, 2, 3, 4, 5, 6], ...values }, syntax);
  const meta = element('00020010 UI', syntax, SYNTAX.explicit);
  return bytes(Buffer.alloc(128), 'DICM', meta, syntax === SYNTAX.deflated ? deflateRawSync(body) : body);
}

/** One literal run for the high bytes and one for the low. */
export function encodeRle(words) {
  const segments = [8, 0].map((shift) => Buffer.from([words.length - 1, ...words.map((word) => word >> shift)]));
  return bytes(pack('Uint32', [2, 64, 64 + segments[0].length]), Buffer.alloc(52), segments);
}

/** 16 bits, the predictor "left", and a 5-bit Huffman code for each width of a difference. */
export function encodeLosslessJpeg(words, columns) {
  const codes = words.map((word, at) => {
    const difference = word - (at === 0 ? 2 ** 15 : words[at % columns === 0 ? at - columns : at - 1]);
    const width = 32 - Math.clz32(Math.abs(difference));
    const bits = (difference < 0 ? difference + 2 ** width - 1 : difference).toString(2);
    return width.toString(2).padStart(5, '0') + (width > 0 ? bits.padStart(width, '0') : '');
  });
  const octets = codes
    .join('')
    .match(/.{1,8}/g)
    .map((bits) => parseInt(bits.padEnd(8, '1'), 2));
  const segment = (marker, content) => [0xff, marker, 0, content.length + 2, ...content];
  const widths = Array.from({ length: 17 }, (_, width) => width);
  return Buffer.from([
    0xff,
    0xd8,
    ...segment(0xc3, [16, 0, words.length / columns, 0, columns, 1, 1, 0x11, 0]),
    ...segment(0xc4, [0, 0, 0, 0, 0, 17, ...Array(11).fill(0), ...widths]),
    ...segment(0xda, [1, 1, 0, 1, 0, 0]),
    ...octets.flatMap((octet) => (octet === 0xff ? [0xff, 0] : [octet])),
    0xff,
    0xd9,
  ]);
}
