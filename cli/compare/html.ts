// The report is built from DOM elements, not from strings, so that names from files and hosts stay text.
import { parseHTML } from 'linkedom';

export const { document } = parseHTML('<!doctype html><html></html>');

export interface HtmlElement {
  outerHTML: string;
}

export type HtmlChild = HtmlElement | string | undefined | HtmlChild[];

const flattened = (children: HtmlChild[]): (HtmlElement | string)[] =>
  children.flatMap((child) => (Array.isArray(child) ? flattened(child) : (child ?? [])));

export function element(tag: string, attributes: Record<string, string>, ...children: HtmlChild[]): HtmlElement {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...flattened(children));
  return made;
}

/** For SVG that a plot has already escaped. */
export function inlineSvg(svg: string): HtmlElement {
  const figure = document.createElement('figure');
  figure.innerHTML = svg;
  return figure;
}

export const STYLE = `
* { box-sizing: border-box }
body { margin: 0; background: #f4f5f7; color: #1f2430; font: 15px/1.55 system-ui, sans-serif }
main { max-width: 1180px; margin: 0 auto; padding: 36px 24px 64px }
h1 { margin: 0; font-size: 28px; letter-spacing: -0.01em; overflow-wrap: anywhere }
h2 { margin: 0 0 14px; font-size: 19px }
header p, figcaption, dt, th, .quiet { color: #5b6475 }
header p { margin: 4px 0 22px }
section { margin: 0 0 20px; padding: 24px; background: white; border: 1px solid #e1e4ea; border-radius: 10px }
.lead { display: grid; grid-template-columns: 2fr 1fr; gap: 28px; align-items: start }
.lead img { width: 100%; border-radius: 8px }
.note { margin: 0 0 14px; padding: 10px 14px; background: #fff7e6; border-left: 3px solid #e69f00; border-radius: 4px }
.scroll { overflow-x: auto }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 6px 12px; text-align: right; border-bottom: 1px solid #edeff3; white-space: nowrap }
th { font-size: 13px; font-weight: 600 }
tr :first-child { text-align: left }
.best { font-weight: 650; background: #f0f7fc }
.wrong { color: #b91c1c }
.swatch { display: inline-block; width: 10px; height: 10px; margin-right: 8px; border-radius: 2px }
.plots { display: grid; grid-template-columns: 1fr 1fr; gap: 28px 40px; margin: 20px 0 }
figure { margin: 0 }
figure svg { width: 100%; height: auto }
.tiles { display: grid; grid-template-columns: repeat(auto-fill, minmax(196px, 1fr)); gap: 14px; margin-bottom: 20px }
.tiles img { display: block; width: 100%; border-radius: 6px;
  background: repeating-conic-gradient(#1c2029 0 25%, #262b36 0 50%) 0 0 / 16px 16px }
figcaption { margin-top: 4px; font-size: 12.5px; overflow-wrap: anywhere }
details { border-top: 1px solid #edeff3 }
details details { margin-left: 18px }
summary { padding: 10px 0; cursor: pointer; font-weight: 600 }
summary .quiet { margin-left: 12px; font-weight: 400 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 6px 24px; margin: 0 }
dd { margin: 0 }
@media (max-width: 800px) { .lead, .plots { grid-template-columns: 1fr } }
`;
