// The page is one response with its script and style inside, so nothing else needs to be served or allowed.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { builtFile } from '../common/package-files.ts';

export interface HtmlPage {
  html: string;
  securityPolicy: string;
}

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="#4a9df8">
<path d="m8 7 8 4-8 4-8-4z" opacity=".5"/><path d="m8 1 8 4-8 4-8-4z"/></svg>`;

const readBundle = (name: string): Promise<string> => readFile(builtFile(`viewer/page/${name}`), 'utf8');
const cspHash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export async function loadPage(name: 'main' | 'wall', embeddable = false): Promise<HtmlPage> {
  const [script, style] = await Promise.all([readBundle(`${name}.js`), readBundle(`${name}.css`)]);
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sortlast</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${style}</style>
<body>
<noscript>The sortlast viewer needs JavaScript.</noscript>
<script type="module">${script}</script>
</html>
`;
  const securityPolicy = [
    "default-src 'none'",
    `script-src ${cspHash(script)}`,
    `style-src ${cspHash(style)}`,
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    ...(embeddable ? [] : ["frame-ancestors 'none'"]),
  ].join('; ');
  return { html, securityPolicy };
}
