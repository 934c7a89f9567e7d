// Writes jet.vts, or the file named: a hot jet that swirls up through a round tank, on a curvilinear grid.
import { writeFileSync } from 'node:fs';

const { cos, sin, exp, hypot, PI } = Math;
/** Points across the radius, around the axis, and up it. */
const [ACROSS, AROUND, UP] = [25, 65, 61];
const HEIGHT = 3;

function stateAt(x, y, z) {
  const [sway, width] = [0.11 * z, 0.17 + 0.09 * z];
  const [dx, dy] = [x - sway * cos(4 * z), y - sway * sin(4 * z)];
  const core = exp(-((hypot(dx, dy) / (width * (1 + 0.15 * sin(11 * z)))) ** 2));
  const strength = core / (1 + 0.45 * z);
  return { temperature: [300 + 500 * strength], velocity: [-6 * dy * core, 6 * dx * core, 4 * strength] };
}

const points = Array.from({ length: ACROSS * AROUND * UP }, (_, at) => {
  const radius = (at % ACROSS) / (ACROSS - 1);
  const angle = (2 * PI * ((Math.floor(at / ACROSS) % AROUND) % (AROUND - 1))) / (AROUND - 1);
  return [radius * cos(angle), radius * sin(angle), (HEIGHT * Math.floor(at / ACROSS / AROUND)) / (UP - 1)];
});
const states = points.map((point) => stateAt(...point));

function dataArray(name, tuples) {
  const floats = Float32Array.from(tuples.flat());
  const bytes = Buffer.concat([Uint32Array.of(floats.byteLength), floats].map(({ buffer }) => Buffer.from(buffer)));
  const attributes = `Name="${name}" type="Float32" NumberOfComponents="${tuples[0].length}" format="binary"`;
  return `<DataArray ${attributes}>${bytes.toString('base64')}</DataArray>`;
}

const extent = `0 ${ACROSS - 1} 0 ${AROUND - 1} 0 ${UP - 1}`;
const arrays = Object.keys(states[0]).map((name) =>
  dataArray(
    name,
    states.map((state) => state[name]),
  ),
);
writeFileSync(
  process.argv[2] ?? 'jet.vts',
  `<VTKFile type="StructuredGrid" byte_order="LittleEndian"><StructuredGrid WholeExtent="${extent}">
<Piece Extent="${extent}"><PointData>${arrays.join('\n')}</PointData><Points>${dataArray('Points', points)}</Points></Piece>
</StructuredGrid></VTKFile>\n`,
);
