import { bytes, lines } from './files.ts';

/** A header with these keys over those of a 2 × 2 × 2 image of shorts, and then `data`. */
export function metaImage(keys, data = '') {
  const { ElementDataFile = 'LOCAL', ...others } = keys;
  const all = { NDims: 3, DimSize: '2 2 2', ElementType: 'MET_SHORT', ...others, ElementDataFile };
  const header = lines(Object.entries(all).map(([key, value]) => [key, value].join(' = ')));
  return typeof data === 'string' ? header + data : bytes(header, data);
}
