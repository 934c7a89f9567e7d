// Imported before everything else, since an old Node would otherwise fail later with an error that hides the cause.
import { readFileSync } from 'node:fs';

const { engines } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));
const minimum: string = engines.node.replace('>=', '');

if (process.versions.node.localeCompare(minimum, 'en', { numeric: true }) < 0) {
  console.error(`sortlast: Node ${process.versions.node} is too old. Install Node ${minimum} or newer.`);
  process.exit(1);
}
