import { fitInside } from '../format.ts';
import { wallSize } from '../state/cluster.ts';
import { antialias, pictureSize } from '../state/saving.ts';
import { size as viewSize } from '../state/view.ts';
import { Select, Toggle } from './controls.tsx';
import { Section } from './section.tsx';

const SIZES: [number, number][] = [
  [1920, 1080],
  [3840, 2160],
  [7680, 4320],
];

const sizeLabel = (size?: [number, number]): string =>
  size ? fitInside(size, wallSize.value).join(' × ') : `as shown, ${viewSize.value?.join(' × ')}`;

export const PictureSection = () => (
  <Section title="Saved pictures">
    <Select
      label="Size"
      value={sizeLabel(pictureSize.value)}
      choices={[undefined, ...SIZES].map(sizeLabel)}
      onChange={(label) => (pictureSize.value = SIZES.find((size) => sizeLabel(size) === label))}
    />
    <Toggle label="Antialias" value={antialias.value} onChange={(on) => (antialias.value = on)} />
  </Section>
);
