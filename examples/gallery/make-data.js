// Writes the data of the gallery's scene files into `data/` beside them. `docs/gallery.md` shows the pictures.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { TURN, volume } from '../scene/shapes.js';

const { abs, cos, exp, floor, hypot, max, min, sin, sqrt } = Math;
const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** The Park-Miller generator, so that every run gives the same data. */
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

function pointCloud(names, points) {
  const properties = names.map((name) => `property float ${name}\n`).join('');
  const header = `ply\nformat binary_little_endian 1.0\nelement vertex ${points.length}\n${properties}end_header\n`;
  return Buffer.concat([Buffer.from(header), Buffer.from(Float32Array.from(points.flat()).buffer)]);
}

/** Grains in a bed, and the crown that an impact throws up from it. */
function splash() {
  return times(26000, (index) => {
    const [angle, diameter] = [TURN * random(), 0.025 + 0.06 * random() ** 3];
    if (index % 3 > 0) {
      const radius = 2 * sqrt(random());
      const ripple = 0.22 * exp(-(((radius - 0.8) / 0.25) ** 2)) - 0.2 * exp(-((radius / 0.5) ** 2));
      return [
        radius * cos(angle),
        radius * sin(angle),
        ripple - 0.12 * random(),
        diameter,
        1.2 * exp(-radius * radius),
      ];
    }
    const height = random() ** 1.6 * (0.7 + 0.65 * (0.5 + 0.5 * cos(14 * angle)) ** 3);
    const radius = 0.72 + 0.25 * height + 0.25 * height ** 2 + 0.06 * random();
    return [radius * cos(angle), radius * sin(angle), 0.15 + height, diameter, 0.6 + 2.4 * height];
  });
}

/** An airborne scan of wooded hills and a river, in metres. */
function terrain() {
  const ground = (x, y) => {
    const hills = times(
      5,
      (k) => sin((x * 1.9 ** k) / 70 + 2 * k + cos(y / 60)) * cos((y * 2 ** k) / 85 + k) * 0.45 ** k,
    );
    const bank = min(1, abs(y - 45 * sin(x / 65)) / 120);
    return max(2, bank * bank * (3 - 2 * bank) * (52 + 26 * hills.reduce((a, b) => a + b)));
  };
  const spot = () => [400 * random() - 200, 400 * random() - 200];
  const floorPoints = times(500000, spot).map(([x, y]) => [x, y, ground(x, y)]);
  const trees = times(2400, spot).filter(([x, y]) => ground(x, y) > 4 && sin(x / 31) + cos(y / 23 + x / 50) > 0.5);
  const crowns = trees.flatMap(([x, y]) => {
    const height = 9 + 9 * random();
    return times(220, () => {
      const [depth, angle] = [sqrt(random()), TURN * random()];
      return [x + 3.5 * depth * cos(angle), y + 3.5 * depth * sin(angle), ground(x, y) + height * (1 - 0.85 * depth)];
    });
  });
  return [...floorPoints, ...crowns].map(([x, y, z]) => [x, y, z, z]);
}

/** A shaft on two ball bearings in a flanged housing. Each part is a closed profile, turned about the z axis. */
function bearingUnit() {
  const circle = (radius, z, size) =>
    times(24, (k) => [radius + size * cos((TURN * k) / 24), z + size * sin((TURN * k) / 24)]);
  const pairs = (text) => text.split(' ').map((pair) => pair.split(',').map(Number));
  const ring = (inner, outer, z) => pairs(`${inner},${z - 7} ${outer},${z - 7} ${outer},${z + 7} ${inner},${z + 7}`);
  const ball = times(17, (k) => [6 * sin((TURN * k) / 32), -6 * cos((TURN * k) / 32)]);
  const bolt = pairs('0,-16 4,-16 4,12 8,12 8,19 0,19');
  const around = (count, radius, z, part) =>
    times(count, (k) => ({ ...part, at: [radius * cos((TURN * k) / count), radius * sin((TURN * k) / count), z] }));
  const parts = [
    { name: 'Housing', profile: pairs('24,0 72,0 72,12 54,12 48,18 48,74 40,74 40,60 36,60 36,26 40,26 40,12 24,12') },
    { name: 'Cover', profile: pairs('20,74 52,74 52,81 28,81 26,88 20,88') },
    { name: 'Seal', profile: circle(18, 82, 2) },
    { name: 'Shaft', profile: pairs('0,-22 14,-22 16,-20 16,26 21,26 21,60 16,60 16,112 14,114 0,114') },
    ...[19, 67].flatMap((z) => [
      { name: 'Race', profile: ring(16, 22, z) },
      { name: 'Race', profile: ring(34, 40, z) },
      ...around(12, 28, z, { name: 'Ball', profile: ball, sides: 32 }),
    ]),
    ...around(7, 62, 0, { name: 'Bolt', profile: bolt, sides: 6 }),
  ];
  const lines = parts.flatMap(({ name, profile, sides = 96, at = [0, 0, 0] }, index) => {
    const count = profile.length * sides;
    const vertex = (k) => {
      const [[radius, z], angle] = [profile[floor(k / sides)], (TURN * (k % sides)) / sides];
      return `v ${at[0] + radius * cos(angle)} ${at[1] + radius * sin(angle)} ${at[2] + z}`;
    };
    const face = (k) => {
      const next = k - (k % sides) + ((k + 1) % sides);
      return `f ${[k, next, next + sides, k + sides].map((corner) => (corner % count) - count).join(' ')}`;
    };
    return [`o ${name} ${index + 1}`, ...times(count, vertex), ...times(count, face)];
  });
  return `${lines.join('\n')}\n`;
}

/** A CT scan of the end of a long bone: a dense shell round a lattice, which is a warped gyroid. */
function bone(x, y, z) {
  const blobs = [
    hypot(x, y, min(0, 0.1 - z) * 2) / 0.3,
    hypot(x + 0.36, y, z - 0.48) / 0.42,
    hypot(x - 0.3, y, z - 0.2) / 0.33,
  ];
  const depth = 1 + Math.log(blobs.reduce((sum, distance) => sum + exp(-5 * distance), 0)) / 5;
  const [u, v, w] = [x + 0.04 * sin(7 * z), y + 0.04 * sin(9 * x), z + 0.05 * sin(6 * x + 5 * y)].map(
    (one) => 27 * one,
  );
  const lattice = exp(-7 * (sin(u) * cos(v) + sin(v) * cos(w) + sin(w) * cos(u)) ** 2) * min(1, max(0, 3 * z + 1.6));
  const step = (value) => 1 / (1 + exp(-60 * value));
  return step(depth) * max(0.62 * lattice, 0.95 * step(0.11 - 0.14 * min(z, 0.2) - depth));
}

mkdirSync(pathOf('data'), { recursive: true });
execFileSync(process.execPath, [pathOf('../make-jet.js'), pathOf('data/jet.vts')]);
execFileSync(process.execPath, [pathOf('../make-scene.js'), pathOf('data')]);
writeFileSync(pathOf('data/splash.ply'), pointCloud(['x', 'y', 'z', 'diameter', 'speed'], splash()));
writeFileSync(pathOf('data/terrain.ply'), pointCloud(['x', 'y', 'z', 'height'], terrain()));
writeFileSync(pathOf('data/bearing.obj'), bearingUnit());
writeFileSync(pathOf('data/bone.nrrd'), volume(bone, 192, 50));
writeFileSync(pathOf('data/floor.obj'), 'v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n');
