// Text kept inside a picture's file, as XMP.
const LABEL = /sortlast:label="([^"]*)"/;

export const labelToXmp = (label: string): string =>
  '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">' +
  `<rdf:Description xmlns:sortlast="urn:sortlast" sortlast:label="${encodeURIComponent(label)}"/></rdf:RDF></x:xmpmeta>`;

/** The label that a picture was saved with. A file that is no picture has none. */
export async function labelOf(path: string): Promise<string | undefined> {
  const { default: sharp } = await import('sharp');
  try {
    const { xmp } = await sharp(path, { limitInputPixels: false }).metadata();
    const text = LABEL.exec(`${xmp?.toString()}`)?.[1];
    return text && decodeURIComponent(text);
  } catch {
    return undefined;
  }
}
