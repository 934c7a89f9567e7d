// The page is one response with its script and style inside, so nothing else needs to be served or allowed.
import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';

export interface Page {
  html: string;
  securityPolicy: string;
}

const readBundle = (name: string): Promise<string> => readFile(new URL(`page/${name}`, import.meta.url), 'utf8');
const allow = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export async function loadPage(): Promise<Page> {
  const [script, style] = await Promise.all([readBundle('main.js'), readBundle('main.css')]);
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sortlast</title>
<style>${style}</style>
<body>
<noscript>The sortlast viewer needs JavaScript.</noscript>
<script type="module">${script}</script>
</html>
`;
  const securityPolicy = [
    "default-src 'none'",
    `script-src ${allow(script)}`,
    `style-src ${allow(style)}`,
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
  return { html, securityPolicy };
}
