import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

let root;

/** A new folder that holds these files, by name; an object is written as JSON. It is removed when the tests end. */
export function folderWith(files = {}) {
  if (!root) {
    root = realpathSync(mkdtempSync(join(tmpdir(), 'sortlast-test-')));
    process.on('exit', () => rmSync(root, { recursive: true, force: true }));
  }
  const folder = mkdtempSync(join(root, 'f'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(
      join(folder, name),
      typeof content === 'string' || ArrayBuffer.isView(content) ? content : JSON.stringify(content),
    );
  }
  return folder;
}
