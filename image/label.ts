// The XMP metadata in every picture that is written: a mark that sortlast made it, and an optional label of any text.
import type { Sharp } from 'sharp';

const NAMESPACE = 'xmlns:sortlast="urn:sortlast"';
const LABEL = /sortlast:label="([^"]*)"/;

export function createXmp(label?: string): string {
  const attribute = label === undefined ? '' : ` sortlast:label="${encodeURIComponent(label)}"`;
  return (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">' +
    `<rdf:Description ${NAMESPACE}${attribute}/></rdf:RDF></x:xmpmeta>`
  );
}

/** Gives undefined if the file is missing, is no picture, or is damaged where `read` looks. */
async function tryReading<Value>(path: string, read: (image: Sharp) => Promise<Value>): Promise<Value | undefined> {
  const { default: sharp } = await import('sharp');
  return read(sharp(path, { limitInputPixels: false })).catch(() => undefined);
}

const readXmp = async (image: Sharp): Promise<string> => (await image.metadata()).xmp?.toString() ?? '';

/** The label that a picture was saved with. A file that is no picture has none. */
export const labelOf = (path: string): Promise<string | undefined> =>
  tryReading(path, async (image) => {
    const text = LABEL.exec(await readXmp(image))?.[1];
    return text && decodeURIComponent(text);
  });

/** Whether sortlast wrote this picture. */
export const isOwnPicture = async (path: string): Promise<boolean> =>
  (await tryReading(path, readXmp))?.includes(NAMESPACE) ?? false;

/** Whether every row of a picture decodes. Metadata comes first in most formats, so a cut file still has its label. */
export async function isWholePicture(path: string): Promise<boolean> {
  const readFirstColumn = async (image: Sharp): Promise<Buffer> => {
    const { height } = await image.metadata();
    return image.extract({ left: 0, top: 0, width: 1, height }).raw().toBuffer();
  };
  return (await tryReading(path, readFirstColumn)) !== undefined;
}
