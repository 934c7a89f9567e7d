import { useState } from 'preact/hooks';
import { selected } from '../state/scene.ts';
import { CameraSection } from './camera-section.tsx';
import { Button } from './controls.tsx';
import { BackgroundSection, ClipSection, HazeSection } from './effects.tsx';
import { HelpSection } from './help-section.tsx';
import { Inspector } from './inspector.tsx';
import { KeyframesSection } from './keyframes.tsx';
import { PictureSection } from './picture-section.tsx';
import { SceneTree } from './scene-tree.tsx';

const PAGES = {
  Scene: () => (
    <>
      <SceneTree />
      {selected.value && <Inspector key={selected.value.id} node={selected.value} />}
    </>
  ),
  Effects: () => (
    <>
      <ClipSection />
      <HazeSection />
      <BackgroundSection />
    </>
  ),
  View: () => (
    <>
      <CameraSection />
      <KeyframesSection />
      <PictureSection />
      <HelpSection />
    </>
  ),
};

type PageName = keyof typeof PAGES;

export function Sidebar() {
  const [open, setOpen] = useState<PageName>('Scene');
  const Page = PAGES[open];
  return (
    <aside>
      <nav>
        {(Object.keys(PAGES) as PageName[]).map((name) => (
          <Button label={name} pressed={name === open} onClick={() => setOpen(name)} />
        ))}
      </nav>
      <div class="page">
        <Page />
      </div>
    </aside>
  );
}
