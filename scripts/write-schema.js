// Writes scene/scene.schema.json from the definition that checks scene files. Run it after a build.
import { writeFileSync } from 'node:fs';
import { sceneJsonSchema } from '#dist/scene/graph/schema.js';

writeFileSync(
  new URL('../scene/scene.schema.json', import.meta.url),
  `${JSON.stringify(sceneJsonSchema(), null, 2)}\n`,
);
